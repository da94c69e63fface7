"""Python."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language("Python", {"python": (".py", ".pyi", ".pyw")}, toolchain=f"{__name__}.toolchain"),
)
