"""The syntax of JSON and YAML."""

from collections.abc import Iterator
from dataclasses import replace
import re
from tree_sitter import Node
from ai_lsp.domain.semantics import ScopeKind
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.imports import ImportedName, Imports
from ai_lsp.syntax.lexicon import BRACE, BRACKETS, BLOCK_COMMENT, C_FAMILY, COMMENTS, DOUBLE_QUOTED, ESCAPE, HASH_COMMENT, RAW_SINGLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT, SQUARE_BRACKET, Construct, Kind, Lexicon, string
from ai_lsp.syntax.nodes import AFTER_FIRST, ALL, FIRST, DefinitionKind, NodeTypes, each, types
from ai_lsp.syntax.tree import Grammar, field_text, one_line_of, text_of

JSON = Syntax(Lexicon((*BRACKETS, *COMMENTS, DOUBLE_QUOTED)), Grammar("tree_sitter_json"))
JSONC = replace(JSON, comment_mark="//")
YAML = Syntax(
    Lexicon((SQUARE_BRACKET, BRACE, HASH_COMMENT, DOUBLE_QUOTED, RAW_SINGLE_QUOTED), r"\w['\"]"),
    comment_mark="#",
    nests_by_indentation=True,
    allows_sentences=True,
    return_ends_block=False,
)
