name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # None has a card of its own. They draw on lavapipe, on WARP, and on Metal's virtual device.
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep line endings as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - name: Install the oldest supported Rust
        run: |
          version="$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      - uses: Swatinem/rust-cache@v2
      - name: Run every check and test
        if: runner.os == 'Linux'
        run: scripts/test.sh
      - name: Run the tests that need no X11
        if: runner.os != 'Linux'
        run: |
          (cd scripts/tint && npm ci)
          (cd scripts/gltf && npm ci)
          cargo test --locked --all-features --no-fail-fast --tests
          cargo test --locked --all-features --doc
