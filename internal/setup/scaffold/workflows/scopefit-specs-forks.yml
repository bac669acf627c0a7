# A pull request from a fork gets a token that cannot comment, so this workflow
# comments for it. It reads the specs through the API and checks nothing out.
name: scopefit-specs-forks

on:
  workflow_run:
    workflows: [scopefit-specs]
    types: [completed]

permissions: {}

jobs:
  comment:
    if: >-
      github.event.workflow_run.head_repository.full_name != github.repository &&
      github.event.workflow_run.conclusion != 'cancelled'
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
