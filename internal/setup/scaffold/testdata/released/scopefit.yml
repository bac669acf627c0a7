# Sizes issues, and runs Claude on requests from people with write access.
# Limits and labels are set in .github/scopefit.yml.
name: scopefit
# With no database, this name is how scopefit finds duplicates and counts runs.
run-name: >-
  scopefit #${{ github.event.issue.number || github.event.pull_request.number }}
  ${{ github.event.action }}
  ${{ github.event.review.id || github.event.comment.pull_request_review_id || github.event.comment.id ||
  github.event.label.name || github.event.assignee.login }}

on:
  issues:
    types: [opened, edited, reopened, labeled, assigned]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]

permissions: {}

jobs:
  size:
    if: >-
      github.event_name == 'issues' ||
      contains(github.event.comment.body || github.event.review.body, '@claude') ||
      contains(github.event.comment.body || github.event.review.body, '/scopefit')
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: write # Lists runs; /scopefit stop cancels them.
      contents: read
      issues: write
      pull-requests: write
    outputs:
      should_run: ${{ steps.size.outputs.should_run }}
      read_only: ${{ steps.size.outputs.read_only }}
      trigger_phrase: ${{ steps.size.outputs.trigger_phrase }}
      request: ${{ steps.size.outputs.request }}
    steps:
      - id: size
        uses: acme/scopefit@v1.0.0
        with:
          command: size

  implement:
    needs: size
    if: needs.size.outputs.should_run == 'true' && needs.size.outputs.read_only == 'false'
    runs-on: ubuntu-latest
    timeout-minutes: 140
    concurrency:
      group: scopefit-${{ github.event.issue.number || github.event.pull_request.number }}
      queue: max
    permissions:
      contents: write
      actions: read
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
          request: ${{ needs.size.outputs.request }}
          test_command: go test ./...
      - id: agent
        uses: anthropics/claude-code-action@v1
        continue-on-error: true
        timeout-minutes: 60
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          restrict_untrusted_prs: ${{ steps.prepare.outputs.restrict_untrusted_prs }}
          github_token: ${{ github.token }}
          trigger_phrase: ${{ needs.size.outputs.trigger_phrase }}
          label_trigger: ${{ github.event.label.name }}
          assignee_trigger: ${{ github.event.assignee.login }}
          base_branch: ${{ steps.prepare.outputs.base_branch }}
          branch_name_template: ${{ steps.prepare.outputs.branch }}
          prompt: ${{ steps.prepare.outputs.prompt }}
          claude_args: ${{ steps.prepare.outputs.claude_args || '--max-turns=25' }}
      - id: record
        if: always() && steps.prepare.outcome == 'success'
        uses: acme/scopefit@v1.0.0
        with:
          command: record
          execution_file: ${{ steps.agent.outputs.execution_file }}
      # Extends a run that was progressing at its cap, or retries after a retryable error.
      - id: resume
        if: steps.record.outputs.next == 'extend' || steps.record.outputs.next == 'retry'
        uses: anthropics/claude-code-action@v1
        timeout-minutes: 60
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          restrict_untrusted_prs: ${{ steps.prepare.outputs.restrict_untrusted_prs }}
          github_token: ${{ github.token }}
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
          request: ${{ needs.size.outputs.request }}

  # Questions, plans and reviews take the same steps with a token that cannot push.
  answer:
    needs: size
    if: needs.size.outputs.should_run == 'true' && needs.size.outputs.read_only == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 140
    concurrency:
      group: scopefit-${{ github.event.issue.number || github.event.pull_request.number }}
      queue: max
    permissions:
      contents: read
      actions: read
      issues: write # For claude-code-action's own comment.
      pull-requests: write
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
      - if: always()
        uses: acme/scopefit@v1.0.0
        with:
          command: record
          result: ${{ needs.answer.outputs.result }}
      - if: always()
        uses: acme/scopefit@v1.0.0
        with:
          command: deliver
          result: ${{ needs.answer.outputs.result }}
