"""Svelte's components."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Svelte", __name__, {"svelte": (".svelte",)}, host="TypeScript"),)
