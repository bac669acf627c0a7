on: {schedule: [{cron: "0 3 * * *"}]}
jobs:
  agent:
    runs-on: ubuntu-latest
    permissions: {contents: read, issues: read, pull-requests: read}
    steps:
      - uses: actions/checkout@v5
      - name: Size the run
        id: scopefit
        uses: acme/scopefit@v1.0.0
        continue-on-error: true
        with:
          command: cap
          claude_args: >-
            --allowedTools "Bash(gh pr diff:*),Read"
            --mcp-config '{"mcpServers": {"a": {}}}'
            --add-dir ${{ github.job }}
      - uses: anthropics/claude-code-action@v1
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          github_token: the-agents-own
          prompt: Do it.
          claude_args: |-
            ${{ steps.scopefit.outputs.claude_args || format('--allowedTools "Bash(gh pr diff:*),Read" --mcp-config ''{{"mcpServers": {{"a": {{}}}}}}'' --add-dir {0}', github.job) }}
        id: claude
      - name: Record the run
        if: always() && steps.claude.outcome != 'skipped'
        uses: acme/scopefit@v1.0.0
        continue-on-error: true
        with:
          command: record
          request: ${{ steps.scopefit.outputs.request }}
          execution_file: ${{ steps.claude.outputs.execution_file }}
      - run: echo 'Read <${{ steps.claude.outputs.session_id }}>'
