"""Which nodes bind names, and how far those names are seen.

The tables go by node type, for all grammars at once: where two grammars share a type's name,
they mean the same by it.
"""

from collections.abc import Iterator

from tree_sitter import Node


def names_bound_by(node: Node, *, from_inside: bool) -> Iterator[Node]:
    """The identifiers that this very node binds, for code inside it or for code after it."""
    fields = _BINDS.get(node.type, ())
    if from_inside:
        fields += _BINDS_INSIDE.get(node.type, ())
    for field in fields:
        for pattern in node.children_by_field_name(field):
            yield from pattern_names(pattern)
    if node.type in _BINDS_ITS_PARTS:
        yield from pattern_names(node)


def pattern_names(pattern: Node) -> Iterator[Node]:
    """The identifiers in a target such as `a, (b, *c)`, without defaults, types and keys."""
    pending = [pattern]
    while pending:
        node = pending.pop()
        if node.type in _IDENTIFIERS:
            yield node
        elif node.type in _PATTERN_FIELDS:
            for field in _PATTERN_FIELDS[node.type]:
                pending += reversed(node.children_by_field_name(field))
        elif node.type in _PATTERN_PARTS:
            pending += reversed(node.named_children[_PATTERN_PARTS[node.type]])
        elif node.type == "dotted_name" and node.named_child_count == 1:
            pending += node.named_children


def shares_names(node: Node, language: str) -> bool:
    """Whether what the node's children bind is still seen after the node."""
    return node.type in _SHARING or (language == "python" and node.type in _SHARING_IN_PYTHON)


def _each(types: str, *fields: str) -> dict[str, tuple[str, ...]]:
    return dict.fromkeys(types.split(), fields)


# Node type: the fields that hold what it binds.
_BINDS = {
    **_each("assignment for_statement for_in_clause type_alias_statement", "left"),
    **_each("short_var_declaration range_clause", "left"),
    **_each("as_pattern", "alias"),
    **_each("let_declaration let_condition", "pattern"),
    **_each("declaration type_definition", "declarator"),
    **_each("function_definition", "name", "declarator"),
    **_each(
        """class_definition named_expression variable_declarator function_declaration
        generator_function_declaration function_signature class_declaration enum_declaration
        abstract_class_declaration interface_declaration type_alias_declaration internal_module
        type_spec var_spec const_spec function_item struct_item enum_item trait_item const_item
        static_item type_item mod_item record_declaration class_specifier struct_specifier
        preproc_def preproc_function_def""",
        "name",
    ),
}
_BINDS_INSIDE = {
    **_each("for_in_statement", "left"),
    **_each("arrow_function catch_clause", "parameter"),
    **_each("function_expression generator_function class enhanced_for_statement", "name"),
    **_each("for_expression match_arm", "pattern"),
    **_each("for_range_loop", "declarator"),
}
_PARAMETER_LISTS = """parameters lambda_parameters formal_parameters parameter_list
    closure_parameters inferred_parameters type_parameters"""
_BINDS_ITS_PARTS = frozenset(f"{_PARAMETER_LISTS} case_pattern".split())

_IDENTIFIERS = frozenset({"identifier", "type_identifier", "shorthand_property_identifier_pattern"})
# Patterns whose names lie in certain fields, and those whose names lie in a run of children.
_PATTERN_FIELDS = {
    **_each("default_parameter typed_default_parameter formal_parameter", "name"),
    **_each("required_parameter optional_parameter parameter", "pattern"),
    **_each("assignment_pattern object_assignment_pattern", "left"),
    **_each("init_declarator pointer_declarator array_declarator", "declarator"),
    **_each("function_declarator optional_parameter_declaration", "declarator"),
    **_each("parameter_declaration variadic_parameter_declaration", "name", "declarator"),
    **_each("pair_pattern dict_pattern", "value"),
}
_PATTERN_PARTS = {
    **dict.fromkeys(
        f"""{_PARAMETER_LISTS} pattern_list tuple_pattern list_pattern list_splat_pattern tuple
        list dictionary_splat_pattern as_pattern_target as_pattern case_pattern splat_pattern
        union_pattern object_pattern array_pattern rest_pattern namespace_import expression_list
        reference_declarator""".split(),
        slice(None),
    ),
    **dict.fromkeys(("typed_parameter", "type_parameter", "type", "generic_type"), slice(1)),
    **dict.fromkeys(("class_pattern", "keyword_pattern", "tuple_struct_pattern"), slice(1, None)),
}

_SHARING = frozenset(
    """ERROR expression_statement export_statement ambient_declaration lexical_declaration
    variable_declaration import_declaration import_spec_list type_declaration var_declaration
    var_spec_list const_declaration for_clause local_variable_declaration field_declaration
    preproc_if preproc_ifdef preproc_else template_declaration""".split()  # noqa: SIM905
)
# Python's blocks are no scopes, and `:=` binds from within a condition.
_SHARING_IN_PYTHON = frozenset(
    """block decorated_definition assignment if_statement elif_clause else_clause for_statement
    while_statement try_statement except_clause finally_clause with_statement with_clause with_item
    match_statement case_clause parenthesized_expression comparison_operator boolean_operator
    not_operator""".split()  # noqa: SIM905
)
