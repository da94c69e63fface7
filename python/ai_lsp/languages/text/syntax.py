"""The syntax of prose, in which nothing opens or closes."""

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

SYNTAX = Syntax(Lexicon(()), is_prose=True, return_ends_block=False)
