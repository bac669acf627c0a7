[[- /* The jobs that both shapes share. .Gate names the job that admitted the request. */]]
  implement:
    needs: [[.Gate]]
    if: needs.[[.Gate]].outputs.should_run == 'true' && needs.[[.Gate]].outputs.read_only == 'false'
    runs-on: [[.RunsOn]]
    timeout-minutes: [[.JobMinutes]]
[[- template "job settings" .]]
    permissions:
      contents: write
[[- template "further permissions" .]]
      issues: write
      pull-requests: write
    steps:[[if .SharesSteps]] &steps[[end]]
[[- template "steps" .]]

  # Questions, plans and reviews take the same steps with a token that cannot push.
[[- if .IDToken]]
  # Keep the repository's code out of this job: id-token: write would let it get a token that can.
[[- end]]
  answer:
    needs: [[.Gate]]
    if: needs.[[.Gate]].outputs.should_run == 'true' && needs.[[.Gate]].outputs.read_only == 'true'
    runs-on: [[.RunsOn]]
    timeout-minutes: [[.JobMinutes]]
[[- template "job settings" .]]
    permissions:
      contents: read
[[- template "further permissions" .]]
[[- if .Dispatched]]
      issues: read
      pull-requests: read
[[- else]]
      issues: write # For claude-code-action's own comment.
      pull-requests: write
[[- end]]
    outputs:
      result: ${{ steps.deliver.outputs.result }}
    steps:[[if .SharesSteps]] *steps[[else]][[template "steps" .ReadOnly]][[end]]

  # Writes what that token could not: the ledger and the reply.
  report:
    needs: answer
    if: always() && needs.answer.result != 'skipped' && needs.answer.outputs.result != ''
    runs-on: [[.RunsOn]]
    timeout-minutes: 15
    permissions:
      contents: write
      issues: write
      pull-requests: write
    steps:
      - if: always()
        uses: [[.Action]]
        with:
          command: record
          result: ${{ needs.answer.outputs.result }}
      - if: always()
        uses: [[.Action]]
        with:
          command: deliver
          result: ${{ needs.answer.outputs.result }}
[[- define "steps"]]
      - uses: [[.CheckoutAction]]
        with:
          ref: ${{ github.event.repository.default_branch }}
[[- range .Checkout]]
          [[.Name]]: [[scalar .Value]]
[[- end]]
[[- with .Setup]]
[[indent 6 .]]
[[- end]]
      - id: prepare
        uses: [[.Action]]
        with:
          command: prepare
          request: ${{ needs.[[.Gate]].outputs.request }}
[[- with .Model]]
          model: [[scalar .]]
[[- end]]
[[- with .TestCommand]]
          test_command: [[scalar .]]
[[- end]]
[[- with .Tools]]
          allowed_tools: [[scalar (join . ",")]]
[[- end]]
[[- with .ClaudeArgs]]
          claude_args: [[scalar .]]
[[- end]]
      - id: agent
        uses: [[.AgentAction]]
        continue-on-error: true
        timeout-minutes: [[.AgentMinutes]]
[[- template "agent settings" .]]
[[- if not .Dispatched]]
          trigger_phrase: ${{ needs.size.outputs.trigger_phrase }}
          label_trigger: ${{ github.event.label.name }}
          assignee_trigger: ${{ github.event.assignee.login }}
          base_branch: ${{ steps.prepare.outputs.base_branch }}
          branch_name_template: ${{ steps.prepare.outputs.branch }}
[[- end]]
          prompt: ${{ steps.prepare.outputs.prompt }}
          claude_args: ${{ steps.prepare.outputs.claude_args || '--max-turns=[[.FallbackTurns]]' }}
      - id: record
        if: always() && steps.prepare.outcome == 'success'
        uses: [[.Action]]
        with:
          command: record
          execution_file: ${{ steps.agent.outputs.execution_file }}
      # Extends a run that was progressing at its cap, or retries after a retryable error.
      - id: resume
        if: steps.record.outputs.next == 'extend' || steps.record.outputs.next == 'retry'
        uses: [[.AgentAction]]
        timeout-minutes: [[.AgentMinutes]]
[[- template "agent settings" .]]
          prompt: ${{ steps.record.outputs.prompt }}
          claude_args: ${{ steps.record.outputs.claude_args || '--max-turns=[[.FallbackTurns]]' }}
      - if: always() && steps.resume.outcome != 'skipped'
        uses: [[.Action]]
        with:
          command: record
          execution_file: ${{ steps.resume.outputs.execution_file }}
      - id: deliver
        if: always()
        uses: [[.Action]]
        with:
          command: deliver
          request: ${{ needs.[[.Gate]].outputs.request }}
[[- end]]
[[- define "job settings"]]
    concurrency:
      group: scopefit-${{ [[if .Dispatched]]inputs.issue[[else]]github.event.issue.number || github.event.pull_request.number || inputs.issue[[end]] }}
[[- if not .EnterpriseServer]]
      queue: max
[[- end]]
[[- with .JobSettings]]
[[indent 4 .]]
[[- end]]
[[- end]]
[[- define "further permissions"]]
[[- range .Reads]]
      [[scalar .]]: read
[[- end]]
[[- if .IDToken]]
      id-token: write
[[- end]]
[[- end]]
[[- define "agent settings"]]
[[- with .Env]]
        env:
[[- range .]]
          [[.Name]]: [[scalar .Value]]
[[- end]]
[[- end]]
        with:
[[- range .With]]
          [[.Name]]: [[scalar .Value]]
[[- end]]
          github_token: ${{ github.token }}
[[- if .Dispatched]]
          allowed_bots: [[scalar (join .AllowedBots ",")]]
[[- else]]
          allowed_bots: github-actions # It dispatches the runs of sub-issues.
[[- end]]
[[- end]]
[[- define "dispatch"]]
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
[[- end]]
