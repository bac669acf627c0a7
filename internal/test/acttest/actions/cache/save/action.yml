name: Stand-in for actions/cache/save
description: Copies one file to a folder that outlasts the run.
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
        install -D "$FILE" "$ACTTEST_CACHE/$KEY"
