name: Drift

on:
  schedule:
    - cron: "23 5 * * *"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

# Two runs at once could each open an issue.
concurrency: drift

jobs:
  drift:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4.2.2
        with:
          persist-credentials: false
      - name: Install Rust and what the rig needs
        run: |
          rustup update stable
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap tmux
          # Ubuntu withholds the user namespaces that bubblewrap uses.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Check the newest SDK and Claude Code
        run: .ci/drift
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
