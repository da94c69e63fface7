"""Rust."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Rust", __name__, {"rust": (".rs",)}),)
