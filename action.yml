name: issuesmith
description: Summarize new issues, find duplicates and write issue templates, with models on the runner.
branding: { icon: file-text, color: blue }

inputs:
  profile:
    description: The model that suggests titles, small or large.
    default: small

# Issue text reaches the process only through the event file. No expression here reads it.
runs:
  using: composite
  steps:
    - id: event
      name: Check the event
      shell: bash
      run: python3 -I "$GITHUB_ACTION_PATH/cli/issuesmith_cli/action/prefilter.py"

    - id: python
      if: steps.event.outputs.has-work == 'true'
      uses: actions/setup-python@v7
      with:
        python-version: "3.14"

    - id: package
      name: Restore the package
      if: steps.event.outputs.has-work == 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/issuesmith/venv
        key: issuesmith-package-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ steps.event.outputs.source-hash }}

    - name: Install the package
      if: steps.event.outputs.has-work == 'true' && steps.package.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        python -m venv "$RUNNER_TEMP/issuesmith/venv"
        "$RUNNER_TEMP/issuesmith/venv/bin/pip" install --quiet --no-compile --constraint requirements.lock .

    - name: Save the package
      if: steps.event.outputs.saves-cache == 'true' && steps.package.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/issuesmith/venv
        key: ${{ steps.package.outputs.cache-primary-key }}

    - id: state
      name: Restore the index
      if: steps.event.outputs.has-work == 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/issuesmith/state.json
        key: issuesmith-state-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: issuesmith-state-

    - id: quick
      name: Run the jobs that need no model
      if: steps.event.outputs.has-work == 'true'
      shell: bash
      working-directory: ${{ runner.temp }}/issuesmith
      env:
        GITHUB_TOKEN: ${{ github.token }}
      run: venv/bin/issuesmith action --stage quick --state state.json

    - id: models
      name: Restore the models
      if: ${{ !cancelled() && steps.quick.outputs.needs-models == 'true' }}
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/issuesmith/cache
        key: issuesmith-models-${{ runner.arch }}-${{ inputs.profile }}-${{ steps.event.outputs.source-hash }}
        restore-keys: issuesmith-models-${{ runner.arch }}-${{ inputs.profile }}-

    - id: model
      name: Run the jobs that need a model
      if: ${{ !cancelled() && steps.quick.outputs.needs-models == 'true' }}
      shell: bash
      working-directory: ${{ runner.temp }}/issuesmith
      env:
        GITHUB_TOKEN: ${{ github.token }}
        ISSUESMITH_CACHE_DIR: ${{ runner.temp }}/issuesmith/cache
        ISSUESMITH_SUMMARY_ADAPTER: ${{ inputs.profile }}
      run: venv/bin/issuesmith action --stage model --state state.json

    - name: Save the models
      if: ${{ !cancelled() && steps.model.outputs.models-ready == 'true' && steps.models.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/issuesmith/cache
        key: ${{ steps.models.outputs.cache-primary-key }}

    - name: Save the index
      if: ${{ !cancelled() && steps.model.outputs.models-ready == 'true' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/issuesmith/state.json
        key: ${{ steps.state.outputs.cache-primary-key }}
