# Runs Claude on a request that scopefit has authorised and sized.
name: scopefit-claude
# scopefit finds its runs by this name.
run-name: "scopefit #${{ inputs.issue }} ${{ inputs.request_id }}"

on:
  workflow_dispatch:
    inputs:
      issue: { description: Number of the issue or pull request, required: true, type: string }
      request_id: { description: Identifies the request; a second run with the same id exits, required: true, type: string }
      max_turns: { description: Cap on model round trips, required: true, type: string }
      task: { description: The prompt, required: true, type: string }
      mode: { description: "ask, review, plan or implement", default: implement, type: string }
      oversize: { description: Whether the request is too big for one pass, default: "false", type: string }
      requester: { description: Who asked, type: string }
      head_sha: { description: The pull request's head commit when it was asked, type: string }
      max_budget_usd: { description: Cap on spending in US dollars, type: string }
      model: { description: "MODEL or MODEL:EFFORT, in place of this workflow's", type: string }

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
