"""Rust."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Rust", {"rust": (".rs",)}),)
