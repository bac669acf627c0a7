# Runs Claude on a request that scopefit has authorised and sized.
name: scopefit-claude
# scopefit finds its runs by this name.
run-name: "scopefit #${{ inputs.issue }} ${{ inputs.request_id }}"

on:
[[- template "dispatch"]]

permissions: {}

jobs:
  accept:
    runs-on: [[.RunsOn]]
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
    outputs:
      should_run: ${{ steps.accept.outputs.should_run }}
      read_only: ${{ steps.accept.outputs.read_only }}
      request: ${{ steps.accept.outputs.request }}
    steps:
      - id: accept
        uses: [[.Action]]
        with:
          command: accept
[[template "agent.yml" . -]]
