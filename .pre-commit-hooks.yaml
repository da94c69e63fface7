- id: ai-lsp-verify
  name: AI LSP
  description: Holds a commit that brings new errors, in the changed files or their dependents.
  entry: ai-lsp verify
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
