name: Audit

on:
  schedule:
    - cron: "41 4 * * 1"
  pull_request:
    paths: [Cargo.lock]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4.2.2
        with:
          persist-credentials: false
      - run: rustup update stable && cargo install --locked cargo-audit
      - run: cargo audit
