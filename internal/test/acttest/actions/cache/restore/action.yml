name: Stand-in for actions/cache/restore
description: Copies one file back from a folder that outlasts the run.
inputs:
  key: { description: Names the entry }
  path: { description: The file }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        KEY: ${{ inputs.key }}
        FILE: ${{ inputs.path }}
      run: |
        [ ! -e "$ACTTEST_CACHE/$KEY" ] || install -D "$ACTTEST_CACHE/$KEY" "$FILE"
