"""Rust's syntax."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from ai_lsp.domain.semantics import ScopeKind
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.imports import ImportedName, Imports
from ai_lsp.syntax.lexicon import (
    BLOCK_COMMENT,
    BRACKETS,
    SINGLE_QUOTED,
    SLASH_COMMENT,
    Construct,
    Kind,
    Lexicon,
    string,
)
from ai_lsp.syntax.nodes import AFTER_FIRST, ALL, FIRST, NodeTypes, each, types
from ai_lsp.syntax.tree import Grammar, field_text, one_line_of

_RAW_STRING = Construct(Kind.STRING, r'\b[bc]?r(#*)"', '"*')
_STRINGS = (_RAW_STRING, string('"', '"', multiline=True), SINGLE_QUOTED)
_LEXICON = Lexicon(
    (*BRACKETS, SLASH_COMMENT, replace(BLOCK_COMMENT, nests=True), *_STRINGS),
    skips=r"'[^\W\d]\w*\b(?!')",  # A lifetime or a label.
)
_NODES = NodeTypes(
    scopes=each("function_item closure_expression", ScopeKind.FUNCTION)
    | each("struct_item enum_item trait_item impl_item", ScopeKind.CLASS)
    | each("mod_item", ScopeKind.NAMESPACE),
    naming={"assignment_expression": "left"},
    decorators=types("attribute_item"),
    binds=each("function_item struct_item enum_item trait_item type_item mod_item", "name")
    | each("const_item static_item", "name")
    | each("let_declaration let_condition", "pattern"),
    binds_inside=each("for_expression match_arm", "pattern"),
    binds_when_finished=types("let_declaration"),
    parameter_lists=types("parameters closure_parameters type_parameters"),
    patterns={
        "parameter": "pattern",
        "tuple_pattern": ALL,
        "tuple_struct_pattern": AFTER_FIRST,
        "type_parameter": FIRST,
        "generic_type": FIRST,
    },
    transparent=types("expression_statement"),
    functions=types("function_item function_signature_item"),
    classes=types("struct_item enum_item trait_item type_item"),
    variables=types("const_item static_item"),
    containers=types("expression_statement block else_clause declaration_list"),
    namespaces=types("impl_item mod_item"),
)


class _Rust(Syntax):
    def scope_name(self, node: Node) -> str:
        if node.type == "impl_item":
            return field_text(node, "type").partition("<")[0]
        return super().scope_name(node)


def _read_use(node: Node) -> Iterator[ImportedName]:
    statement, argument = one_line_of(node), one_line_of(node.child_by_field_name("argument"))
    path, brace, group = argument.partition("{")
    if not brace:
        path, _, group = argument.rpartition("::")
    module = path.removesuffix("::") or group.partition(" ")[0]
    leaves = re.findall(r"(\w+)\s*(?:[,}]|$)", group)
    for leaf in leaves or [""]:
        name = module.rpartition("::")[2] if leaf == "self" else leaf
        if len(leaves) <= 1:
            yield ImportedName(module, name, statement)
        else:
            is_plain = re.search(rf"[{{,] ?{re.escape(name)} ?[,}}]", statement)
            yield ImportedName(module, name, f"use {module}::{name};" if is_plain else "")


SYNTAX = _Rust(
    _LEXICON,
    Grammar("tree_sitter_rust"),
    _NODES,
    Imports({"use_declaration": _read_use}, start=r"(pub(\(\w+\))?\s+)?use\s"),
    comment_mark="//",
    is_code=True,
)
DIALECTS = {"rust": SYNTAX}
