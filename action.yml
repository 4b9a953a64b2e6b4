name: handler-host
description: Scores a guardrail or an agent with a pinned host, and writes the job summary and JUnit.

inputs:
  args:
    description: >-
      What follows `host`, such as `run handler.wasm --threshold 0.8`. Quotes group words. No shell reads it, so
      nothing is expanded, except `*` in the files of `merge`.
    required: true
  shard:
    description: I/N, to score one part of the cases into shard-I.json, and leave the verdict to `merge`.
    default: ""
  output-dir:
    description: A new or empty folder for the results and reports.
    default: host-results
  tarball:
    description: >-
      The path or https address of a release tarball. Without it, the host is built from the commit that `uses`
      names, and cached.
    default: ""
  sha256:
    description: The SHA-256 of `tarball`, which needs it.
    default: ""

outputs:
  exit-code:
    description: The exit code of `host`.
    value: ${{ steps.run.outputs.exit-code }}
  host:
    description: The path of the installed binary.
    value: ${{ steps.pin.outputs.folder }}/bin/host

# An expression inside `run` would be pasted into the script, so inputs go through `env` alone.
runs:
  using: composite
  steps:
    - id: pin
      name: Name the host
      shell: bash
      env:
        HOST_ACTION_TARBALL: ${{ inputs.tarball }}
        HOST_ACTION_SHA256: ${{ inputs.sha256 }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.d/install" --name'
    - id: cache
      if: steps.pin.outputs.build == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.pin.outputs.folder }}
        key: ${{ steps.pin.outputs.key }}
    - name: Install the host
      shell: bash
      env:
        HOST_ACTION_TARBALL: ${{ inputs.tarball }}
        HOST_ACTION_SHA256: ${{ inputs.sha256 }}
      run: '"$GITHUB_ACTION_PATH/scripts/action.d/install"'
    # Saved now: a job that misses its gate would not save at its end.
    - if: steps.pin.outputs.build == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.pin.outputs.folder }}
        key: ${{ steps.pin.outputs.key }}
    - id: run
      name: Run the host
      shell: bash
      env:
        HOST_BIN: ${{ steps.pin.outputs.folder }}/bin/host
        HOST_ACTION_ARGS: ${{ inputs.args }}
        HOST_ACTION_SHARD: ${{ inputs.shard }}
        HOST_ACTION_OUTPUT_DIR: ${{ inputs.output-dir }}
      run: exec python3 -I "$GITHUB_ACTION_PATH/scripts/action.d/run.py"
