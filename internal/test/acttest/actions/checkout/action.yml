name: Stand-in for actions/checkout
description: Makes the same shallow clone, and leaves the same header behind.
inputs:
  ref:
    description: A branch.
runs:
  using: composite
  steps:
    - name: Clone
      shell: bash
      env:
        BRANCH: ${{ inputs.ref || 'main' }}
      run: |
        token=ACTTEST_TOKEN_${GITHUB_JOB//-/_}
        git clone --quiet --depth=1 --branch "$BRANCH" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
        git remote set-branches origin '*'
        git config "http.$GITHUB_SERVER_URL/.extraheader" "AUTHORIZATION: basic $(printf 'x-access-token:%s' "${!token}" | base64)"
