"""Frozen values and pure functions. Nothing here does I/O or knows LSP."""
