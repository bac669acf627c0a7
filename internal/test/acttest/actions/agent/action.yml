name: Stand-in for claude-code-action
description: Hands its inputs and environment to the test, which plays the agent.
inputs:
  anthropic_api_key: { description: As in claude-code-action }
  prompt: { description: As in claude-code-action }
  claude_args: { description: As in claude-code-action }
  github_token: { description: As in claude-code-action }
  allowed_bots: { description: As in claude-code-action }
  trigger_phrase: { description: As in claude-code-action, default: "@claude" }
  label_trigger: { description: As in claude-code-action, default: claude }
  assignee_trigger: { description: As in claude-code-action }
  base_branch: { description: As in claude-code-action }
  branch_name_template: { description: As in claude-code-action }
  restrict_untrusted_prs: { description: As in claude-code-action, default: "true" }
outputs:
  execution_file:
    description: As in claude-code-action.
    value: ${{ steps.agent.outputs.execution_file }}
runs:
  using: composite
  steps:
    - id: agent
      name: Claude Code
      shell: bash
      env:
        ACTTEST_INPUTS: ${{ toJSON(inputs) }}
      run: |
        env -0 >"$RUNNER_TEMP/agent.env"
        exec curl --silent --fail-with-body --data-binary "@$RUNNER_TEMP/agent.env" "$GITHUB_SERVER_URL/agent"
