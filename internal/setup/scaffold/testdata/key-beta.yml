on:
  issue_comment: {types: [created]}
jobs:
  claude:
    strategy: {matrix: {os: [ubuntu-latest]}}
    runs-on: ${{ matrix.os }}
    permissions: {id-token: write}
    steps:
      - uses: actions/checkout@v4
      - uses: azure/login@v2
        with: {client-id: a, tenant-id: b, subscription-id: c}
      - uses: anthropics/claude-code-action@beta
        with:
          anthropic_api_key: ${{ secrets.ANTHROPIC_API_KEY }}
          Max_Turns: "5"
          timeout_minutes: "400"
          model: ""
          trigger_phrase: "@Claude Bot"
          allowed_tools: |
            Bash(npm install)
            # lint
            Bash(npm run lint)
          mcp_config: |
            {
              "mcpServers": {"a": {"command": "a", "env": {"K": "${{ secrets.K || 'x' }}"}}}
            }
          custom_instructions: |
            Use "tabs".
            Costs $5 or $HOME `x`.
          experimental_allowed_domains: |
            .anthropic.com
