name: Prepare
description: Gives a runner what `npm test` needs and cannot install itself.

runs:
  using: composite
  steps:
    - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
      with:
        node-version: 22
    - name: Install micromamba, and let bubblewrap and the editor make namespaces
      if: runner.os == 'Linux'
      shell: bash
      run: |
        "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
        sudo ln -s "$RUNNER_TEMP/mamba/bin/micromamba" /usr/local/bin/micromamba
        sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
    - name: Install micromamba
      if: runner.os == 'macOS'
      shell: bash
      run: brew install micromamba
