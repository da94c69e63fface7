"""JSON and YAML, whose servers know only outlines and syntax."""

from ai_lsp.languages.base import Language

LANGUAGES = (
    Language("JSON", __name__, {"json": (".json",), "jsonc": (".jsonc",)}),
    Language("YAML", __name__, {"yaml": (".yaml", ".yml")}),
)
