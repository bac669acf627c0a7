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

permissions: {}

jobs:
  accept:
    runs-on: ubuntu-latest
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
        uses: acme/scopefit@v1.0.0
        with:
          command: accept

  implement:
    needs: accept
    if: needs.accept.outputs.should_run == 'true' && needs.accept.outputs.read_only == 'false'
    runs-on: ubuntu-latest
    timeout-minutes: 140
    concurrency:
      group: scopefit-${{ inputs.issue }}
      queue: max
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps: &steps
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
      - id: prepare
        uses: acme/scopefit@v1.0.0
        with:
          command: prepare
          request: ${{ needs.accept.outputs.request }}
          test_command: go test ./...
      - id: agent
        uses: anthropics/claude-code-action@v1
        continue-on-error: true
        timeout-minutes: 60
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }}
          allowed_bots: scopefit,github-actions
          prompt: ${{ steps.prepare.outputs.prompt }}
          claude_args: ${{ steps.prepare.outputs.claude_args || '--max-turns=25' }}
      - id: record
        if: always() && steps.prepare.outcome == 'success'
        uses: acme/scopefit@v1.0.0
        with:
          command: record
          execution_file: ${{ steps.agent.outputs.execution_file }}
      # Extends a run that was progressing at its cap, or retries after a passing error.
      - id: resume
        if: steps.record.outputs.next == 'extend' || steps.record.outputs.next == 'retry'
        uses: anthropics/claude-code-action@v1
        timeout-minutes: 60
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: ${{ github.token }}
          allowed_bots: scopefit,github-actions
          prompt: ${{ steps.record.outputs.prompt }}
          claude_args: ${{ steps.record.outputs.claude_args || '--max-turns=25' }}
      - if: always() && steps.resume.outcome != 'skipped'
        uses: acme/scopefit@v1.0.0
        with:
          command: record
          execution_file: ${{ steps.resume.outputs.execution_file }}
      - id: deliver
        if: always()
        uses: acme/scopefit@v1.0.0
        with:
          command: deliver
          request: ${{ needs.accept.outputs.request }}

  # Questions, plans and reviews take the same steps with a token that cannot push.
  answer:
    needs: accept
    if: needs.accept.outputs.should_run == 'true' && needs.accept.outputs.read_only == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 140
    concurrency:
      group: scopefit-${{ inputs.issue }}
      queue: max
    permissions:
      contents: read
      issues: read
      pull-requests: read
    outputs:
      result: ${{ steps.deliver.outputs.result }}
    steps: *steps

  # Writes what that token could not: the ledger and the reply.
  report:
    needs: answer
    if: always() && needs.answer.result != 'skipped' && needs.answer.outputs.result != ''
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: acme/scopefit@v1.0.0
        with:
          command: record
          result: ${{ needs.answer.outputs.result }}
      - uses: acme/scopefit@v1.0.0
        with:
          command: deliver
          result: ${{ needs.answer.outputs.result }}
