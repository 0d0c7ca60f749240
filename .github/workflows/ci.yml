name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The oldest Rust that is supported: `rust-version` in Cargo.toml.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4.2.2
        with:
          persist-credentials: false
      - name: Install Rust and what the rig needs
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap strace tmux
          # Ubuntu withholds the user namespaces that bubblewrap uses.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: macos-15
            tests: --no-fail-fast
          # The other tests need a Unix home and shell.
          - os: windows-2025
            tests: --test library -- cost hook_events hook_runner
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4.2.2
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked ${{ matrix.tests }}
      - run: cargo run --locked -- --demo --once | grep "needs you"
