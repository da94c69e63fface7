"""Python."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Python", __name__, {"python": (".py", ".pyi", ".pyw")}),)
