# Checks whether the specs in a pull request fit one agent session.
name: scopefit-specs

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
    # A paths filter would save minutes, but skip the push that removes the last spec, and leave its comment standing.
  merge_group: # so that a merge queue can require the check

permissions: {}

concurrency:
  group: scopefit-specs-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: [[.RunsOn]]
    timeout-minutes: 15
    permissions:
      contents: read
      issues: read # For the sub-issues that a spec was split into.
      pull-requests: write
    steps:
      - uses: [[.Action]]
        with:
          command: check
          # fail_on: red
