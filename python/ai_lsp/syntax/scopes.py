"""The table of nodes that open a named scope, for all grammars at once."""

from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from ai_lsp.domain.semantics import ScopeKind
from ai_lsp.syntax.tree import field_text, text_of


def scope_kind(node: Node) -> ScopeKind | None:
    # The keywords `class` and `lambda` have the same type as the nodes that they begin.
    return _KINDS.get(node.type) if node.is_named else None


def scopes_along(path: list[Node]) -> Iterator[tuple[ScopeKind, str, Node]]:
    """For a path down from the root: each scope's kind, its name, and the node it starts with."""
    for parent, node in pairwise(path):
        if kind := scope_kind(node):
            yield kind, _own_name(node) or _given_name(parent), _first_node(node, parent)


def _own_name(node: Node) -> str:
    if node.type == "impl_item":
        return field_text(node, "type").partition("<")[0]
    name = node.child_by_field_name("name") or node.child_by_field_name("declarator")
    # C wraps a function's name in one declarator for each `*`, `&` and list of parameters.
    while name and name.type.endswith("_declarator"):
        name = name.child_by_field_name("declarator") or next(iter(name.named_children), None)
    return text_of(name)


def _given_name(parent: Node) -> str:
    """The name of the variable or property that an anonymous definition is the value of."""
    field = _NAMING_FIELD.get(parent.type)
    return field_text(parent, field) if field else ""


def _first_node(node: Node, parent: Node) -> Node:
    if parent.type in _PREAMBLES or parent.type in _NAMING_FIELD:
        return parent
    while (previous := node.prev_named_sibling) and previous.type in _DECORATORS:
        node = previous
    return node


_TYPES = {
    ScopeKind.FUNCTION: """function_definition lambda function_declaration function_expression
        generator_function generator_function_declaration arrow_function method_definition
        method_declaration func_literal function_item closure_expression constructor_declaration
        lambda_expression function_signature method_signature""",
    ScopeKind.CLASS: """class_definition class class_declaration abstract_class_declaration
        interface_declaration enum_declaration type_alias_declaration type_spec struct_item
        enum_item trait_item impl_item record_declaration class_specifier struct_specifier
        union_specifier enum_specifier""",
    ScopeKind.NAMESPACE: "internal_module module mod_item namespace_definition",
}
_KINDS = {node_type: kind for kind, types in _TYPES.items() for node_type in types.split()}
_NAMING_FIELD = {
    "assignment": "left",
    "assignment_expression": "left",
    "variable_declarator": "name",
    "public_field_definition": "name",
    "field_definition": "property",
    "pair": "key",
}
_PREAMBLES = frozenset({"decorated_definition", "export_statement", "template_declaration"})
_DECORATORS = frozenset({"decorator", "attribute_item"})
