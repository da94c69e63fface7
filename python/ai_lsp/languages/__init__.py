"""What AI LSP knows of each language, one folder each. Others reach it through `registry`."""
