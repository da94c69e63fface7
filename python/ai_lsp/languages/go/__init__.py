"""Go."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Go", __name__, {"go": (".go",)}),)
