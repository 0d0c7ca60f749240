#!/usr/bin/env python3
"""Times `lint PATH` beside agnix, on a project with 20 plugins and 500 skills. It needs pip."""

import json
import subprocess
import sys
from pathlib import Path

from harness import SCRATCH, Run, build, environment, new_home, ours, print_table, race, run

AGNIX_VERSION = "0.59.0"
PLUGINS = 20
SKILLS_EACH = 25
BODY = "Read the module, list what it exports, and write down each change before you make it.\n" * 40


def agnix() -> Path:
    program = SCRATCH / "agnix/bin/agnix"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", SCRATCH / "agnix", f"agnix=={AGNIX_VERSION}"], check=True)
    return program


def write(path: Path, content: str | dict) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))
    return path


def lay_out(project: Path) -> None:
    """A marketplace. The last plugin has a fault, which shows that a linter has read that far."""
    names = [f"tools-{number}" for number in range(PLUGINS)]
    listed = [{"name": name, "source": f"./plugins/{name}"} for name in names]
    write(project / ".claude-plugin/marketplace.json", {"name": "bench", "owner": {"name": "bench"}, "plugins": listed})
    for name in names:
        root = project / "plugins" / name
        write(root / ".claude-plugin/plugin.json", {"name": name, "version": "1.0.0", "description": "Tools for one job"})
        write(root / "hooks/guard.sh", "#!/bin/sh\njq -r .tool_input.command | grep -q 'rm -rf' && exit 2\nexit 0\n").chmod(0o755)
        handler = {"type": "command", "command": '"${CLAUDE_PLUGIN_ROOT}"/hooks/guard.sh', "timeout": 10}
        event = "BeforeToolUse" if name == names[-1] else "PreToolUse"
        write(root / "hooks/hooks.json", {"hooks": {event: [{"matcher": "Bash", "hooks": [handler]}]}})
        for number in range(SKILLS_EACH):
            skill = f"{name}-step-{number}"
            write(root / "skills" / skill / "SKILL.md", f"---\nname: {skill}\ndescription: Use when step {number} is due\n---\n{BODY}")


if __name__ == "__main__":
    build()
    with new_home() as home:
        project = Path(home) / "project"
        lay_out(project)
        # agnix obeys ignore files, and this folder is below an ignored one.
        subprocess.run(["git", "init", "-q", project], check=True)
        commands = {"agnix": [agnix(), "--format", "json", project], "cch-top": ours(home, "lint", "--format", "json", project)}

        def checked(name: str) -> Run:
            done = run(commands[name], environment(home), statuses=(1,))
            if b"BeforeToolUse" not in done.stdout:
                sys.exit(f"{name} did not find the fault")
            return done

        seconds = race({name: lambda name=name: checked(name) for name in commands}, rounds=15)
    rows = [[name, f"{value * 1000:.0f}", f"{seconds['agnix'] / value:.1f}"] for name, value in seconds.items()]
    print_table([f"{PLUGINS} plugins, {PLUGINS * SKILLS_EACH} skills", "ms", "Times as fast as agnix"], rows)
