"""C and C++."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language("C", __name__, {"c": (".c",), "cpp": (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h")}),
)
