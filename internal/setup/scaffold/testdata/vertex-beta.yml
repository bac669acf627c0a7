on: [issue_comment, push]
jobs:
  claude:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: auth
        uses: google-github-actions/auth@v2
        with:
          workload_identity_provider: ${{ secrets.GCP_PROVIDER }}
          service_account: ${{ secrets.GCP_ACCOUNT }}
      - uses: anthropics/claude-code-action@beta
        env:
          ANTHROPIC_VERTEX_PROJECT_ID: ${{ steps.auth.outputs.project_id }}
          CLOUD_ML_REGION: us-east5
        with:
          use_vertex: true
          model: claude-sonnet-4-6
          max_turns: "30"
          timeout_minutes: 45
          allowed_tools: |
            Bash(make lint)
            Bash(make a,b)
          custom_instructions: |
            Say "please".
            # Never push to main.
          claude_env: |
            NODE_ENV: test
