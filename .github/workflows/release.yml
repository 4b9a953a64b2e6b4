# Builds and checks a release for each platform, and keeps it as an artifact of the run. It publishes nothing.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The WASI wheels are the same for every platform, so one job builds them.
        include:
          - { runner: ubuntu-24.04, wasi: true }
          - { runner: ubuntu-24.04-arm }
          - { runner: macos-15 }
          - { runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      WITHOUT: ${{ !matrix.wasi && '--no-wasi-wheels' || '' }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The C extensions among the WASI wheels need the headers of this version.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component rust-src
      - name: Build
        run: scripts/release ${WITHOUT:+"$WITHOUT"}
      - name: Check
        run: scripts/check-release ${WITHOUT:+"$WITHOUT"}
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.runner }}
          path: dist/
          if-no-files-found: error
