# Sizes issues, and runs Claude on requests from people with write access.
# Limits and labels are set in .github/scopefit.yml.
name: scopefit
# With no database, this name is how scopefit finds duplicates and counts runs.
run-name: >-
  scopefit #${{ github.event.issue.number || github.event.pull_request.number || inputs.issue }}
  ${{ github.event.action || inputs.request_id }}
  ${{ github.event.review.id || github.event.comment.pull_request_review_id || github.event.comment.id ||
  github.event.label.name || github.event.assignee.login }}

on:
  issues:
    types: [opened, edited, reopened, labeled, assigned, closed]
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
  # For /scopefit run all, which waits for a spec's merge, and starts each sub-issue's run by a dispatch.
  pull_request:
    types: [closed]
[[- template "dispatch"]]

permissions: {}

jobs:
  size:
    if: >-
      github.event_name == 'issues' || github.event_name == 'workflow_dispatch' ||
      github.event_name == 'pull_request' && !startsWith(github.head_ref, 'scopefit/') ||
      contains(github.event.comment.body || github.event.review.body, [[literal .Phrase]]) ||
      contains(github.event.comment.body || github.event.review.body, '/scopefit')
    runs-on: [[.RunsOn]]
    timeout-minutes: 15
    # Splits of one issue take turns, so that each finds the sub-issues of the one before. Nothing else waits.
    concurrency:
      group: >-
        scopefit-${{ contains(github.event.comment.body, '/scopefit split') &&
        format('split-{0}', github.event.issue.number) || format('run-{0}', github.run_id) }}
[[- if not .EnterpriseServer]]
      queue: max
[[- end]]
    permissions:
      actions: write # Lists runs; /scopefit stop cancels them, and /scopefit run all starts them.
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
        uses: [[.Action]]
        with:
          command: size
[[- with .Model]]
          model: [[scalar .]]
[[- end]]
[[template "agent.yml" .]]
  # Reports a sub-issue's run on its parent, and starts what can go next.
  continue:
    needs: implement
    if: >-
      always() && needs.implement.result != 'skipped' &&
      (github.event_name == 'workflow_dispatch' || github.event.issue.parent_issue_url)
    runs-on: [[.RunsOn]]
    timeout-minutes: 15
    permissions:
      actions: write
      contents: read
      issues: write
      pull-requests: read
    steps:
      - if: always()
        uses: [[.Action]]
        with:
          command: continue
          conclusion: ${{ needs.implement.result }}
[[- with .Model]]
          model: [[scalar .]]
[[- end]]
