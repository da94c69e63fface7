- id: ai-lsp-verify
  name: AI LSP
  description: Holds a commit that brings new errors, in the changed files or their dependents.
  entry: ai-lsp verify --staged
  language: python
  # Options for pip: the tested versions, without the model's engine.
  additional_dependencies: [--no-deps, --requirement=requirements/gate.txt]
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
