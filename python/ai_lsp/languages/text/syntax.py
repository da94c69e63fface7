"""The syntax of prose, in which nothing opens or closes."""

from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.lexicon import Lexicon

SYNTAX = Syntax(Lexicon(()), is_prose=True, return_ends_block=False)
DIALECTS = {"markdown": SYNTAX, "plaintext": SYNTAX}
