on:
  issue_comment:
jobs:
  pick:
    runs-on: ubuntu-latest
    outputs:
      pool: fast
    steps:
      - run: echo
  claude:
    needs: pick
    runs-on: [self-hosted, linux]
    permissions: write-all
    env:
      AWS_REGION: us-west-2
    steps:
      - uses: actions/checkout@v4
      - id: token
        uses: actions/create-github-app-token@v2
        with:
          app-id: ${{ secrets.APP_ID }}
          private-key: ${{ secrets.APP_KEY }}
      - id: warm
        if: needs.pick.outputs.pool == 'fast'
        run: ./warm-up
      - name: Report
        run: echo ${{ steps.warm.outcome }}
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ secrets.AWS_ROLE }}
          aws-region: ${{ env.AWS_REGION }}
      - uses: anthropics/claude-code-action@v1
        with:
          github_token: ${{ steps.token.outputs.token }}
          use_bedrock: "true"
          trigger_phrase: /ai
          max_turns: 12
          claude_args: --model=us.anthropic.claude-sonnet-4-6
