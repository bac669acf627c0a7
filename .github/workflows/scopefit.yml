# The project's own Action, built from this commit, on the project's own issues
# and pull requests. It labels and comments; no agent runs here.
name: scopefit

on:
  issues:
    types: [opened, edited, reopened]
  pull_request:

permissions: {}

jobs:
  size:
    if: github.event_name == 'issues'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: size

  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          command: check
          fail_on: red
