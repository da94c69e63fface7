"""Shell scripts."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Shell", {"shellscript": (".sh", ".bash")}),)
