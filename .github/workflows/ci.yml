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
      # Its tests include the one that opens the screen.
      - run: .ci/run

  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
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
      - name: Open the screen in a terminal, and follow a transcript
        run: cargo test --locked --test program -- the_screen_follows_a_growing_transcript
      - run: cargo test --locked --no-fail-fast
