"""Go."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Go", {"go": (".go",)}),)
