"""The language server that editors talk to."""
