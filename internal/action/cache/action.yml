# A runner fetches every action that a composite names, whether or not its step
# runs, and fails if it cannot. So actions/cache is named only here, and
# install.sh copies this folder into the workspace, the one place from which a
# composite can use a local action, when there is a build to cache.
name: scopefit build cache
description: Restores or saves the binary that was built from source.
inputs:
  key:
    description: Names the source and the platform.
  path:
    description: The binary.
  save:
    description: Save instead of restoring.
    default: "false"
runs:
  using: composite
  steps:
    - if: inputs.save != 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
    - if: inputs.save == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ inputs.key }}
        path: ${{ inputs.path }}
