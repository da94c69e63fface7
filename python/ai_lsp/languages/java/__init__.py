"""Java."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Java", {"java": (".java",)}),)
