"""Prose."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Text", __name__, {"markdown": (".md",), "plaintext": (".txt",)}),)
