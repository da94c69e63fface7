"""Prose."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Text", {"markdown": (".md",), "plaintext": (".txt",)}),)
