"""JSON and YAML, whose servers know only outlines and syntax."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language("JSON", {"json": (".json",), "jsonc": (".jsonc",)}),
    Language("YAML", {"yaml": (".yaml", ".yml")}),
)
