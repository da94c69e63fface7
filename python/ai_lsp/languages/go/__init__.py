"""Go."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("Go", {"go": (".go",)}, toolchain=f"{__name__}.toolchain"),)
