"""Vue's syntax: code stands in `{{ }}`, and in the quotes of a directive."""

from ai_lsp.languages.typescript.markup import component_syntax
from ai_lsp.syntax.lexicon import Construct, Kind

_DIRECTIVE = Construct(Kind.BRACKET, r'(?<!\S)(?:v-|[:@#.])[^\s="]*="', '"')
_VALUES = (Construct(Kind.STRING, '"', '"'), Construct(Kind.STRING, "'", "'"))

DIALECTS = {
    "vue": component_syntax((Construct(Kind.BRACKET, r"\{\{", "}}"),), (_DIRECTIVE, *_VALUES))
}
