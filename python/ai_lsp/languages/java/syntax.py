"""Java's syntax."""

from collections.abc import Iterator

from tree_sitter import Node

from ai_lsp.domain.semantics import ScopeKind
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.imports import ImportedName, Imports
from ai_lsp.syntax.lexicon import (
    C_FAMILY,
    Lexicon,
    string,
)
from ai_lsp.syntax.nodes import FIRST, NodeTypes, each, types
from ai_lsp.syntax.tree import Grammar, one_line_of, text_of

_METHODS = "method_declaration constructor_declaration"
_CLASSES = "class_declaration record_declaration"
_TYPES = "interface_declaration enum_declaration"
_NODES = NodeTypes(
    scopes=each(f"{_METHODS} lambda_expression", ScopeKind.FUNCTION)
    | each(f"{_CLASSES} {_TYPES}", ScopeKind.CLASS),
    naming={"assignment_expression": "left", "variable_declarator": "name"},
    binds=each(f"variable_declarator {_CLASSES} {_TYPES}", "name"),
    binds_inside={"enhanced_for_statement": "name"},
    binds_when_finished=types("variable_declarator"),
    parameter_lists=types("formal_parameters inferred_parameters type_parameters"),
    patterns={"formal_parameter": "name", "type_parameter": FIRST},
    transparent=types("expression_statement field_declaration local_variable_declaration"),
    functions=types(_METHODS),
    classes=types(f"{_CLASSES} {_TYPES}"),
    variables=types("variable_declarator"),
    containers=types(
        """class_body interface_body enum_body constructor_body field_declaration block
        expression_statement if_statement try_statement"""
    ),
)


def _read_import(node: Node) -> Iterator[ImportedName]:
    path = ".".join(text_of(part) for part in node.named_children if not part.is_extra)
    module, _, name = path.rpartition(".")
    yield ImportedName(module, "" if name == "*" else name, one_line_of(node))


SYNTAX = Syntax(
    Lexicon((string('"""', '"""', multiline=True), *C_FAMILY)),
    Grammar("tree_sitter_java"),
    _NODES,
    Imports({"import_declaration": _read_import}, start=r"import\s"),
    comment_mark="//",
    is_code=True,
)
DIALECTS = {"java": SYNTAX}
