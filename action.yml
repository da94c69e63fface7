name: AI LSP
description: Fails a change that brings new errors, in the changed files or in those that use them.

inputs:
  base:
    description: The commit to compare with. By default, the branch that the change is headed for.
    default: ""
  accept:
    description: Values for `verify --accept`, between spaces. Labels `ai-lsp-accept:VALUE` add more.
    default: ""
  require-checked:
    description: Whether to fail if no checker has read a changed source file.
    default: "false"
  working-directory:
    description: Where the repository is checked out.
    default: .

runs:
  using: composite
  steps:
    # The project's own Python stays first on the PATH, whatever its version.
    - id: python
      uses: actions/setup-python@a26af69be951a213d495a4c3e4e4022e16d87065 # v5.6.0
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install the gate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv --without-pip "$RUNNER_TEMP/ai-lsp"
        "$PYTHON" -I -m pip --python "$RUNNER_TEMP/ai-lsp" install --quiet --no-compile --no-deps \
          --disable-pip-version-check -r "$GITHUB_ACTION_PATH/requirements/gate.txt" "$GITHUB_ACTION_PATH"
    - name: Verify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Names and labels are text from outside, so they reach the script only as variables.
      env:
        BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        ACCEPT: ${{ inputs.accept }}
        LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
        REQUIRE_CHECKED: ${{ inputs.require-checked }}
      run: |
        target=${GITHUB_BASE_REF:-$DEFAULT_BRANCH}
        if [ "$GITHUB_REF" = "refs/heads/$target" ]; then
          flags=("--base=${BASE:-${BEFORE:-HEAD^}}")
        else
          flags=("--base=${BASE:-origin/$target}")
        fi
        set -f
        for value in $ACCEPT; do flags+=("--accept=$value"); done
        IFS=,
        for label in $LABELS; do
          case $label in ai-lsp-accept:*) flags+=("--accept=${label#*:}") ;; esac
        done
        if [ "$REQUIRE_CHECKED" = true ]; then flags+=(--require-checked); fi
        if [ "$RUNNER_OS" = Windows ]; then programs=Scripts; else programs=bin; fi
        "$RUNNER_TEMP/ai-lsp/$programs/ai-lsp" verify --format github "${flags[@]}"
