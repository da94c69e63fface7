"""Shell scripts."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language(
        "Shell",
        __name__,
        {"shellscript": (".sh", ".bash")},
        interpreters={"shellscript": "(ba|da)?sh"},
    ),
)
