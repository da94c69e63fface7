"""The syntax of shell scripts."""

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

SYNTAX = Syntax(
    # A `case` pattern ends in a parenthesis that closes nothing, so those are left out.
    Lexicon((BRACE, HASH_COMMENT, DOUBLE_QUOTED, RAW_SINGLE_QUOTED), skips=ESCAPE),
    comment_mark="#",
    is_code=True,
    backticks_run_commands=True,
    return_ends_block=False,
)
