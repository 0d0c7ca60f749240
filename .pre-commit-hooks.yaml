- id: cch-top-lint
  name: Lint Claude Code hooks
  description: Checks hooks, skills, agents, plugins and MCP servers as Claude Code loads them
  entry: cch-top lint .
  language: rust
  pass_filenames: false
  # A hook can name any script, and deleting that one breaks it.
  always_run: true
