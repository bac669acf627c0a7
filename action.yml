name: scopefit
description: Size issues and specs for a coding agent, cap its turns, and deliver its work.
branding:
  icon: maximize-2
  color: purple

inputs:
  command:
    description: >-
      What the step does: `auto`, `size`, `cap`, `check`, `dispatch`, `accept`, `prepare`, `record`, `deliver`,
      `continue`, `audit` or `label`. `auto` runs `check` on a pull request or in a merge queue, and `size` on any
      other event.
    default: auto
  github_token:
    description: "The token with which to call GitHub and to push."
    default: ${{ github.token }}
  profile:
    description: "How to size work: `calibrated` or `classic`. By default the repository's config decides."
  model:
    description: >-
      The model that the agent uses. `size`, `cap` and `dispatch` learn the cap from its runs, and `prepare` passes it
      to Claude Code.
  size_model:
    description: >-
      For `size`, `dispatch` and `label`: a model to ask how big an issue is. Without one, the built-in rules decide.
  anthropic_api_key:
    description: "The API key for `size_model`. If it is missing, the step warns and the built-in rules decide."
  fail_on:
    description: >-
      For `check`: the step fails if a spec has this status or a worse one. Give `yellow`, `orange`, `red` or `off`.
      By default `spec.fail_on` in the config decides.
  fail_above:
    description: "For `audit`: a scheduled run fails if the last 30 days cost more than this many dollars."
  request:
    description: "For `prepare`, `record` and `deliver`: the `request` output of the `size`, `cap` or `accept` step."
  claude_args:
    description: >-
      For `cap` and `prepare`: your own arguments for Claude Code. `prepare` replaces any `--max-turns` among them.
  pull_request:
    description: "For `cap`: the number of the pull request to review, if the event does not name one."
  resize:
    description: "For `cap`: set it to `true` to replace the limits that the workflow states. Otherwise those stay."
  can_edit:
    description: >-
      For `cap`: whether anything other than `claude_args` lets the agent edit files. `adopt` sets it. If it is not
      set, `cap` assumes that the agent may edit.
  can_push:
    description: >-
      For `cap`: whether the agent's edits can reach the repository. `adopt` sets it if the workflow shows the answer.
      A step that may change code gets the larger cap of a change.
  observe:
    description: >-
      For `cap`: set it to `true` to report the limits without applying them, as `dry_run` in the config does.
  remind:
    description: >-
      For `cap`: set it to `true` to tell the agent how many turns are left, and to cap its subagents. It needs
      claude-code-action v1.0.28 or later.
  allowed_tools:
    description: >-
      For `prepare`: more tools that the agent may use, separated by commas. It gets only those that cannot write on a
      fork's pull request, and in a read-only mode if the job has `id-token: write`.
  test_command:
    description: "For `prepare`: the command with which the agent may run your tests."
  execution_file:
    description: >-
      For `record`: the `execution_file` output of claude-code-action. `deliver` needs it only if no `record` step
      came before.
  max_turns:
    description: >-
      For `cap`: a cap that the workflow states outside `claude_args`. For `record` and `deliver` without a `request`:
      the cap that the run had.
  mode:
    description: >-
      The kind of work: `ask`, `review`, `plan` or `implement`. `record` and `deliver` use it if they have no
      `request`. `cap` also takes `triage`, `open-ended`, and `request`, which sizes any issue or comment as if it
      mentioned the agent.
  result:
    description: "For `record` and `deliver`: the `result` output of an earlier job whose token could not write."
  conclusion:
    description: "For `continue`: the result of the agent's job, which is `success`, `failure` or `cancelled`."
  binary:
    description: "The path of a scopefit binary to run, in place of a release or a build."
  release_url:
    description: >-
      The address of a folder that holds a release's archives and `checksums.txt`. By default the release that `uses:`
      points at is downloaded.

outputs:
  should_run:
    description: >-
      From `size`, `cap` and `accept`: `true` if the agent should run. `cap` gives `false` for a skip or a refusal.
      The others give `true` only for a request that they admitted.
    value: ${{ steps.run.outputs.should_run || steps.unanswered.outputs.should_run || inputs.command == 'cap' && 'true' || '' }}
  reason:
    description: "From `size`, `cap`, `accept` and `dispatch`: what was decided, in a few words."
    value: ${{ steps.run.outputs.reason || steps.unanswered.outputs.reason }}
  max_turns:
    description: >-
      From `size`, `cap`, `accept` and `dispatch`: the most turns that the agent may take. It is a positive integer
      even if nothing is to run. If `cap` fails, it repeats the input `max_turns`.
    value: ${{ steps.run.outputs.max_turns || inputs.command == 'cap' && inputs.max_turns || '' }}
  oversize:
    description: "From `size`, `accept` and `dispatch`: `true` if the request is too big for one run."
    value: ${{ steps.run.outputs.oversize }}
  mode:
    description: >-
      From `size`, `cap`, `accept` and `dispatch`: the kind of work, which is `ask`, `review`, `plan` or `implement`.
    value: ${{ steps.run.outputs.mode }}
  read_only:
    description: "From `size`, `accept` and `dispatch`: `true` if the mode changes no code."
    value: ${{ steps.run.outputs.read_only }}
  complexity:
    description: "From `size` and `dispatch`: the classic complexity score, from 15 to 50."
    value: ${{ steps.run.outputs.complexity }}
  claude_args:
    description: >-
      From `cap`, `prepare` and `record`: all of the arguments for the next agent step. From `size` and `accept`: only
      the flags that set limits.
    value: ${{ steps.run.outputs.claude_args || inputs.command == 'cap' && inputs.claude_args || '' }}
  model:
    description: >-
      From `size`, `cap` and `accept`: the model that will run, if the workflow, the config or the request names one.
    value: ${{ steps.run.outputs.model || inputs.command == 'cap' && inputs.model || '' }}
  since:
    description: >-
      From `cap`: the commit of the pull request that this job last reviewed. It is empty if that is not known.
    value: ${{ steps.run.outputs.since }}
  new_files:
    description: >-
      From `cap`, under a rule with `only_new`: the paths to review, as a JSON array. It is empty if they are not
      known, or come to over 24 KiB.
    value: ${{ steps.run.outputs.new_files }}
  trigger_phrase:
    description: >-
      From `size`: the words that asked for the run. Pass it to claude-code-action's input of the same name, so that
      the agent also answers `/scopefit run`.
    value: ${{ steps.run.outputs.trigger_phrase }}
  request:
    description: >-
      From `size`, `cap` and `accept`: the request, encoded for the `prepare`, `record` and `deliver` steps of the
      same version of scopefit.
    value: ${{ steps.run.outputs.request }}
  prompt:
    description: >-
      From `prepare` and `record`: the prompt for the next agent step. It is empty when claude-code-action writes its
      own.
    value: ${{ steps.run.outputs.prompt }}
  base_branch:
    description: >-
      From `prepare`: the branch that the work starts from, for claude-code-action's input of the same name.
    value: ${{ steps.run.outputs.base_branch }}
  restrict_untrusted_prs:
    description: >-
      From `prepare`, for claude-code-action's input of the same name. It is `false` on a pull request that scopefit
      opened, so that the tests may run.
    value: ${{ steps.run.outputs.restrict_untrusted_prs }}
  branch:
    description: "From `prepare`: the branch for the work. From `deliver`: the branch that it pushed, if any."
    value: ${{ steps.run.outputs.branch }}
  status:
    description: >-
      From `check`: the worst status among the specs, which is `GREEN`, `YELLOW`, `ORANGE` or `RED`. It is `GREEN` if
      no spec changed.
    value: ${{ steps.run.outputs.status }}
  outcome:
    description: >-
      From `record`: how the run ended, which is `success`, `max_turns`, `max_budget`, `api_error`, `error` or
      `incomplete`.
    value: ${{ steps.run.outputs.outcome }}
  next:
    description: "From `record`: what should follow, which is `done`, `extend`, `retry` or `stop`."
    value: ${{ steps.run.outputs.next }}
  extra_turns:
    description: "From `record`: the cap for the next attempt, or 0 if there is none."
    value: ${{ steps.run.outputs.extra_turns }}
  session_id:
    description: "From `record`: the Claude Code session that the next attempt resumes."
    value: ${{ steps.run.outputs.session_id }}
  pull_request_url:
    description: "From `deliver`: the address of the pull request that holds the work, if there is one."
    value: ${{ steps.run.outputs.pull_request_url }}
  result:
    description: >-
      From `deliver`, in a read-only mode: the run's result, encoded for a later job whose token can write.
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
