name: AI
"on": [issue_comment, issues, pull_request]
defaults:
  run:
    shell: bash
    working-directory: web
env:
  ANTHROPIC_BASE_URL: https://gateway.example.test
jobs:
  triage:
    if: github.event_name == 'issues'
    runs-on: ubuntu-latest
    permissions: {issues: write, id-token: write}
    steps:
      - uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.TRIAGE_KEY }}
          prompt: Label this issue
          claude_args: --model claude-haiku-5-5 --max-turns 3
  gate:
    runs-on: ubuntu-latest
    outputs: {ok: "${{ steps.c.outputs.ok }}"}
    steps: [{id: c, run: 'echo ok=1 >> "$GITHUB_OUTPUT"'}]
  claude:
    needs: gate
    timeout-minutes: 25
    if: contains(github.event.comment.body, '@claude')
    runs-on: ubuntu-latest
    permissions: {contents: write, id-token: write, packages: read}
    steps:
      - name: Harden
        uses: step-security/harden-runner@v2
      - name: Eyes
        run: gh api repos/${{ github.repository }}/issues/comments/${{ github.event.comment.id }}/reactions -f content=eyes
        env: {GH_TOKEN: "${{ github.token }}"}
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4
        with: {submodules: recursive, fetch-depth: 0}
      - name: Check out PR
        if: github.event.issue.pull_request
        run: gh pr checkout ${{ github.event.issue.number }}
      - uses: pnpm/action-setup@v4
      - run: pnpm install --frozen-lockfile
      - uses: anthropics/claude-code-action@0123456789abcdef0123456789abcdef01234567 # v1.0.190
        timeout-minutes: 20
        with:
          anthropic_api_key: ${{ secrets.MAIN_KEY }}
          use_commit_signing: true
          branch_prefix: ai/
          base_branch: develop
          settings: |
            {
              "env": {"CI": "1"},
              "permissions": {"allow": ["Bash(pnpm:*)"]}
            }
          claude_args: >-
            --model ${{ vars.MODEL || 'claude-sonnet-5-6' }}
            --max-turns ${{ vars.TURNS || 30 }}
            --allowedTools "Bash(pnpm test:*)" "Bash(git diff *)" Edit
            --mcp-config '{"mcpServers": {"x": {"command": "npx", "args": ["-y", "x"]}}}'
            --dangerously-skip-permissions
