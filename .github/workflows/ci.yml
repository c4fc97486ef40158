name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        shell: bash -el {0} # a login shell has micromamba

  action:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - name: A sound plugin passes
        uses: ./
        with:
          paths: examples/calculator
          strict: true
      - name: A broken plugin fails
        id: broken
        uses: ./
        continue-on-error: true
        with:
          paths: examples/standup-plugin
          sarif-file: report.sarif
          setup-go: false
      - name: It failed for its findings, and reported them
        shell: bash
        run: test "$CODE" = 1 && grep -q set_current_session_key report.sarif
        env:
          CODE: ${{ steps.broken.outputs.exit-code }}
