name: hermes-compat
description: Find references to moved or removed names in Hermes plugins and Go modules.
branding:
  icon: check-circle
  color: purple

inputs:
  paths:
    description: Files and folders to check, one per line.
    default: .
  manifests:
    description: Manifests to use in place of the defaults, a name or file per line.
  host:
    description: The Hermes to check against, a folder, "auto" or "none".
  baseline:
    description: Report only the findings that are not in this file.
  strict:
    description: With "true" a warning fails too. Left empty, the project's settings decide.
  sarif-file:
    description: Also write the report to this file, as SARIF.
  setup-go:
    description: Install Go, which stays on the job's PATH. With "false" the job's own Go is used.
    default: "true"

outputs:
  exit-code:
    description: 0 no error, 1 an error, 2 the check could not be done.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - if: inputs.setup-go != 'false'
      uses: actions/setup-go@v6
      with:
        go-version: 1.26.x
        cache: false # its key would come from the checked project, not from this action
    - id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action.sh"
      # An expression inside "run" would be pasted into the script. Here it stays text.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_MANIFESTS: ${{ inputs.manifests }}
        INPUT_HOST: ${{ inputs.host }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
