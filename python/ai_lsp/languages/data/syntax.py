"""The syntax of JSON and YAML."""

from dataclasses import replace

from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.lexicon import (
    BRACE,
    BRACKETS,
    COMMENTS,
    DOUBLE_QUOTED,
    HASH_COMMENT,
    RAW_SINGLE_QUOTED,
    SQUARE_BRACKET,
    Lexicon,
)
from ai_lsp.syntax.tree import Grammar

JSON = Syntax(Lexicon((*BRACKETS, *COMMENTS, DOUBLE_QUOTED)), Grammar("tree_sitter_json"))
JSONC = replace(JSON, comment_mark="//")
YAML = Syntax(
    Lexicon((SQUARE_BRACKET, BRACE, HASH_COMMENT, DOUBLE_QUOTED, RAW_SINGLE_QUOTED), r"\w['\"]"),
    comment_mark="#",
    nests_by_indentation=True,
    allows_sentences=True,
    return_ends_block=False,
)
DIALECTS = {"json": JSON, "jsonc": JSONC, "yaml": YAML}
