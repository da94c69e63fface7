"""Rust."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Rust", {"rust": (".rs",)}, toolchain=f"{__name__}.toolchain"),)
