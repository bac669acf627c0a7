name: scopefit
description: Size issues and specs for a coding agent, cap its turns, and deliver its work.
branding:
  icon: maximize-2
  color: purple

inputs:
  command:
    description: >-
      auto, size, cap, check, dispatch, accept, prepare, record, deliver, continue, audit or label.
      auto is check on a pull_request or pull_request_target event, and size on any other.
    default: auto
  github_token:
    description: Token for the GitHub API and for pushing.
    default: ${{ github.token }}
  profile:
    description: calibrated or classic. The default is the repository's config.
  model:
    description: The agent's model. size, cap and dispatch learn from its runs; prepare passes it to Claude Code.
  size_model:
    description: For size, dispatch and label, a model to ask how big an issue is. Without it, the rules decide.
  anthropic_api_key:
    description: The key with which size_model is asked.
  fail_on:
    description: For check, the status from which the step fails (yellow, orange, red or off). The default is the repository's config.
  fail_above:
    description: For audit, the dollars that the last 30 days may cost before its scheduled run fails.
  request:
    description: For prepare, record and deliver, the request output of size, cap or accept.
  claude_args:
    description: For cap and prepare, your own arguments for Claude Code.
  pull_request:
    description: For cap, the number of the pull request to review, where the event has none.
  resize:
    description: For cap, true to replace the limits that the workflow states.
  can_edit:
    description: For cap, whether something other than claude_args lets the agent edit files. adopt sets it. Without it, cap assumes that something may.
  can_push:
    description: For cap, whether the agent's edits can reach the repository. adopt sets it where the workflow shows that.
  observe:
    description: For cap, true to report what it would do and change nothing.
  remind:
    description: For cap, true to tell the agent how many turns are left, and to cap its subagents. It needs claude-code-action v1.0.28 or later.
  allowed_tools:
    description: For prepare, further tools to allow, separated by commas. Read-only modes get only those that cannot write.
  test_command:
    description: For prepare, the command with which the agent may run the tests.
  execution_file:
    description: For record, the execution_file output of claude-code-action. For deliver too, if no record step came before.
  max_turns:
    description: For record and deliver with no request, the cap that the run had. For cap, the one that the workflow states outside claude_args.
  mode:
    description: For record and deliver with no request, the run's mode (ask, review, plan or implement). For cap, one of those, triage, open-ended, or request to size any issue or comment as a mention.
  result:
    description: For record and deliver, the result output of a job that could not write.
  conclusion:
    description: For continue, the result of the agent's job (success, failure or cancelled).
  binary:
    description: Path of a scopefit binary to use, instead of a release or a build.
  release_url:
    description: Address of a folder with a release's archives and checksums.txt. The default is the release of the commit in use.

outputs:
  should_run:
    description: "size, cap, accept: 'true' if the agent should run."
    value: ${{ steps.run.outputs.should_run || steps.unanswered.outputs.should_run || inputs.command == 'cap' && 'true' || '' }}
  reason:
    description: "size, cap, accept, dispatch: what was decided, in a few words."
    value: ${{ steps.run.outputs.reason || steps.unanswered.outputs.reason }}
  max_turns:
    description: "size, cap, accept, dispatch: the cap on model round trips, a positive integer. If cap fails, its input max_turns."
    value: ${{ steps.run.outputs.max_turns || inputs.command == 'cap' && inputs.max_turns || '' }}
  oversize:
    description: "size, accept, dispatch: 'true' if the request is too big for one run."
    value: ${{ steps.run.outputs.oversize }}
  mode:
    description: "size, cap, accept, dispatch: ask, review, plan or implement."
    value: ${{ steps.run.outputs.mode }}
  read_only:
    description: "size, accept, dispatch: 'true' if that mode changes no code."
    value: ${{ steps.run.outputs.read_only }}
  complexity:
    description: "size, dispatch: the classic complexity score, 15 to 50."
    value: ${{ steps.run.outputs.complexity }}
  claude_args:
    description: "size, accept: --max-turns=N and any budget. cap, prepare, record: all arguments of the next agent step."
    value: ${{ steps.run.outputs.claude_args || inputs.command == 'cap' && inputs.claude_args || '' }}
  model:
    description: "cap: the model that will run, if the workflow or the config names one."
    value: ${{ steps.run.outputs.model || inputs.command == 'cap' && inputs.model || '' }}
  since:
    description: "cap: the commit that this job last reviewed on the pull request, if known."
    value: ${{ steps.run.outputs.since }}
  new_files:
    description: "cap: under the rule only_new, the paths to review, as a JSON array. Empty if they are not known."
    value: ${{ steps.run.outputs.new_files }}
  trigger_phrase:
    description: "size: the words that asked, for claude-code-action's input of the same name."
    value: ${{ steps.run.outputs.trigger_phrase }}
  request:
    description: "size, cap, accept: the admitted request, encoded for prepare, record and deliver."
    value: ${{ steps.run.outputs.request }}
  prompt:
    description: "prepare, record: the prompt of the next agent step; empty where tag mode supplies its own."
    value: ${{ steps.run.outputs.prompt }}
  base_branch:
    description: "prepare: the branch that the work starts from."
    value: ${{ steps.run.outputs.base_branch }}
  restrict_untrusted_prs:
    description: "prepare: for claude-code-action's input of the same name; 'false' on a pull request that scopefit opened."
    value: ${{ steps.run.outputs.restrict_untrusted_prs }}
  branch:
    description: "prepare: the work branch. deliver: the branch that was pushed, if any."
    value: ${{ steps.run.outputs.branch }}
  status:
    description: "check: the worst status (GREEN, YELLOW, ORANGE or RED); GREEN if no spec changed."
    value: ${{ steps.run.outputs.status }}
  outcome:
    description: "record: success, max_turns, max_budget, api_error, error or incomplete."
    value: ${{ steps.run.outputs.outcome }}
  next:
    description: "record: done, extend, retry or stop."
    value: ${{ steps.run.outputs.next }}
  extra_turns:
    description: "record: the cap of the follow-up step, or 0."
    value: ${{ steps.run.outputs.extra_turns }}
  session_id:
    description: "record: the Claude Code session to resume."
    value: ${{ steps.run.outputs.session_id }}
  pull_request_url:
    description: "deliver: the pull request that holds the work, if any."
    value: ${{ steps.run.outputs.pull_request_url }}
  result:
    description: "deliver, in a read-only mode: the run's result, encoded for a job that can write."
    value: ${{ steps.run.outputs.result }}

runs:
  using: composite
  steps:
    # When cap fails, the last two steps decide whether the job does. If not, the outputs above give back its inputs.
    - id: find
      name: Find scopefit
      if: always() # A cancel tests each of these conditions again, and must not stop record or deliver.
      continue-on-error: ${{ inputs.command == 'cap' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/internal/action/install.sh" find
      env:
        SCOPEFIT_BINARY: ${{ inputs.binary }}
        SCOPEFIT_RELEASE_URL: ${{ inputs.release_url }}
        SCOPEFIT_REPOSITORY: ${{ github.action_repository }}
        SCOPEFIT_REF: ${{ github.action_ref }}
        SCOPEFIT_TOKEN: ${{ inputs.github_token }}

    # With no binary and no release, it is built; internal/action/cache says why the path is odd.
    - name: Restore an earlier build
      if: steps.find.outputs.key != ''
      continue-on-error: true
      uses: ./.scopefit-cache
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.binary }}
    - id: build
      name: Build scopefit
      if: always() && steps.find.outputs.key != ''
      continue-on-error: ${{ inputs.command == 'cap' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/internal/action/install.sh" build
      env:
        SCOPEFIT_BINARY: ${{ steps.find.outputs.binary }}
    - name: Save the build
      if: steps.build.outputs.built == 'true'
      continue-on-error: true
      uses: ./.scopefit-cache
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ steps.find.outputs.binary }}
        save: "true"

    - id: run
      name: Run scopefit
      if: always() && steps.find.outputs.binary != '' && steps.build.outcome != 'failure'
      continue-on-error: ${{ inputs.command == 'cap' }}
      shell: bash
      run: |
        rm -rf "$GITHUB_WORKSPACE/.scopefit-cache"
        exec "$SCOPEFIT_BINARY" action
      env:
        SCOPEFIT_BINARY: ${{ steps.find.outputs.binary }}
        SCOPEFIT_JOB_STATUS: ${{ job.status }}
        SCOPEFIT_LEG: ${{ strategy.job-index }}
        SCOPEFIT_LEGS: ${{ strategy.job-total }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github_token }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_SIZE_MODEL: ${{ inputs.size_model }}
        INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic_api_key }}
        INPUT_FAIL_ON: ${{ inputs.fail_on }}
        INPUT_FAIL_ABOVE: ${{ inputs.fail_above }}
        INPUT_REQUEST: ${{ inputs.request }}
        INPUT_CLAUDE_ARGS: ${{ inputs.claude_args }}
        INPUT_PULL_REQUEST: ${{ inputs.pull_request }}
        INPUT_RESIZE: ${{ inputs.resize }}
        INPUT_CAN_EDIT: ${{ inputs.can_edit }}
        INPUT_CAN_PUSH: ${{ inputs.can_push }}
        INPUT_OBSERVE: ${{ inputs.observe }}
        INPUT_REMIND: ${{ inputs.remind }}
        INPUT_ALLOWED_TOOLS: ${{ inputs.allowed_tools }}
        INPUT_TEST_COMMAND: ${{ inputs.test_command }}
        INPUT_EXECUTION_FILE: ${{ inputs.execution_file }}
        INPUT_MAX_TURNS: ${{ inputs.max_turns }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_RESULT: ${{ inputs.result }}
        INPUT_CONCLUSION: ${{ inputs.conclusion }}

    - id: unanswered
      name: Look for limits that could not be checked
      if: always() && inputs.command == 'cap' && steps.run.outputs.should_run == ''
      continue-on-error: true
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/internal/action/limits.sh"
      env:
        SCOPEFIT_OBSERVE: ${{ inputs.observe }}
        SCOPEFIT_TOKEN: ${{ inputs.github_token }}
    - id: refuse
      name: Fail the job, because the run was refused
      if: >-
        always() && inputs.command == 'cap' && steps.run.outcome != 'success' &&
        (steps.run.outputs.should_run || steps.unanswered.outputs.should_run) == 'false'
      shell: bash
      run: exit 1
