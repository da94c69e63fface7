"""Vue's single-file components."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Vue", __name__, {"vue": (".vue",)}, host="TypeScript"),)
