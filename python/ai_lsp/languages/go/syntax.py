"""Go's syntax."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ai_lsp.domain.semantics import ScopeKind
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.imports import ImportedName, Imports
from ai_lsp.syntax.lexicon import (
    C_FAMILY,
    Construct,
    Kind,
    Lexicon,
)
from ai_lsp.syntax.nodes import ALL, NodeTypes, each, types
from ai_lsp.syntax.tree import Grammar, field_text, one_line_of

_DECLARATIONS = """expression_statement import_declaration import_spec_list type_declaration
    const_declaration var_declaration var_spec_list"""
_NODES = NodeTypes(
    scopes=each("function_declaration method_declaration func_literal", ScopeKind.FUNCTION)
    | each("type_spec", ScopeKind.CLASS),
    binds=each("function_declaration type_spec var_spec const_spec", "name")
    | each("short_var_declaration range_clause", "left"),
    binds_when_finished=types("short_var_declaration"),
    parameter_lists=types("parameter_list"),
    patterns=each("parameter_declaration variadic_parameter_declaration", "name")
    | each("expression_list", ALL),
    transparent=types(f"{_DECLARATIONS} for_clause"),
    functions=types("function_declaration method_declaration"),
    classes=types("type_spec"),
    variables=types("const_spec var_spec"),
    containers=types(f"{_DECLARATIONS} block if_statement"),
)


def _read_import(node: Node) -> Iterator[ImportedName]:
    module = field_text(node, "path").strip('"`')
    name = field_text(node, "name") or re.sub(r"[./]v\d+$", "", module).rpartition("/")[2]
    yield ImportedName(module, "" if name in ("_", ".") else name, f"import {one_line_of(node)}")


SYNTAX = Syntax(
    Lexicon((*C_FAMILY, Construct(Kind.STRING, "`", "`"))),
    Grammar("tree_sitter_go"),
    _NODES,
    Imports({"import_spec": _read_import}, start=r"import\s"),
    comment_mark="//",
    is_code=True,
)
DIALECTS = {"go": SYNTAX}
