name: Claude Code
on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  issues:
    types: [opened, assigned]
env:
  NODE_VERSION: 22
jobs:
  claude:
    if: contains(github.event.comment.body, '@claude') || contains(github.event.issue.body, '@claude')
    runs-on: ubuntu-24.04
    environment: agents
    services:
      db:
        image: postgres:17
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      # The version is shared with the build.
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ env.NODE_VERSION }}
      - name: Install
        id: prepare
        run: |
          npm ci

          echo "cache=$(npm config get cache)" >> "$GITHUB_OUTPUT"
      - uses: anthropics/claude-code-action@v1
        env:
          NPM_CACHE: ${{ steps.prepare.outputs.cache }}
        with:
          claude_code_oauth_token: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          assignee_trigger: "@claude-bot"
          settings: |
            {"env": {"CI": "true"}}
          claude_args: |
            --model claude-sonnet-5-6
            # Enough for small fixes.
            --max-turns 10
            --allowedTools "Bash(npm run lint),Bash(npm test:*)" WebFetch
            --append-system-prompt "Don't touch the migrations."
            --max-budget-usd 4.5
      - run: echo done
