"""AI LSP: a real language server between every model and your code."""

__version__ = "0.1.0"
