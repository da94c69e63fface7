"""Java."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Java", __name__, {"java": (".java",)}),)
