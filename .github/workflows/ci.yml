name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      # As root, because the runner lets nobody else make a network namespace.
      - run: |
          sudo chown -R root .
          sudo --set-home env "PATH=$PATH" CI=true .ci/run
      - if: always()
        run: sudo chown -R "$USER" .
