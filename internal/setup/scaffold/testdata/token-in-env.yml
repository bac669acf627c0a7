on:
  issue_comment:
jobs:
  c:
    runs-on:
      group: big
      labels: [linux]
    if: startsWith(github.event.comment.body, '/claude')
    permissions: write-all
    steps:
    - uses: actions/checkout@v4
    - uses: anthropics/claude-code-action@main
      env:
        CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.T }}
      with:
        trigger_phrase: /claude
        claude_args: |
          --max-turns 10 # keep it cheap
          --model opus
