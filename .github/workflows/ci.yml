name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# rustup is on every runner, and installs the toolchain that rust-toolchain.toml names.
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - run: rustup toolchain install
      - run: .ci/run

  install:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install
      - run: scripts/check-install

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist --manifest-path crates/knn-python/Cargo.toml
          manylinux: auto
      - name: Test the wheel
        shell: bash
        run: |
          pip install dist/*.whl pandas pytest
          pytest --quiet crates/knn-python/tests --ignore crates/knn-python/tests/spark
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist
