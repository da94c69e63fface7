"""C and C++."""

from ai_lsp.languages.base import Language

LANGUAGES = (Language("C", {"c": (".c",), "cpp": (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h")}),)
