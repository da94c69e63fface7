"""The node types of the grammars for TypeScript and JavaScript."""

from ai_lsp.domain.semantics import ScopeKind
from ai_lsp.syntax.nodes import ALL, FIRST, NodeTypes, each, types

_FUNCTIONS = "function_declaration generator_function_declaration function_signature"
_FUNCTION_VALUES = "arrow_function function_expression generator_function"
_METHODS = "method_definition method_signature"
_CLASSES = "class_declaration abstract_class_declaration"
_TYPES = "interface_declaration type_alias_declaration enum_declaration"
_WRAPPERS = "export_statement ambient_declaration lexical_declaration variable_declaration"

NODES = NodeTypes(
    scopes=each(f"{_FUNCTIONS} {_FUNCTION_VALUES} {_METHODS}", ScopeKind.FUNCTION)
    | each(f"class {_CLASSES} {_TYPES}", ScopeKind.CLASS)
    | each("internal_module module", ScopeKind.NAMESPACE),
    naming=each("variable_declarator public_field_definition", "name")
    | {"assignment_expression": "left", "field_definition": "property", "pair": "key"},
    wrappers=types(_WRAPPERS),
    decorators=types("decorator"),
    binds=each(f"variable_declarator internal_module {_FUNCTIONS} {_CLASSES} {_TYPES}", "name"),
    binds_inside=each("function_expression generator_function class", "name")
    | each("arrow_function catch_clause", "parameter")
    | each("for_in_statement", "left"),
    binds_when_finished=types("variable_declarator"),
    parameter_lists=types("formal_parameters type_parameters"),
    patterns=each("required_parameter optional_parameter", "pattern")
    | each("assignment_pattern object_assignment_pattern", "left")
    | each("pair_pattern", "value")
    | each("object_pattern array_pattern rest_pattern namespace_import", ALL)
    | each("type_parameter generic_type", FIRST),
    identifiers=types("identifier type_identifier shorthand_property_identifier_pattern"),
    transparent=types(f"expression_statement {_WRAPPERS}"),
    functions=types(f"{_FUNCTIONS} {_METHODS} abstract_method_signature"),
    classes=types(f"{_CLASSES} {_TYPES}"),
    variables=types(
        "variable_declarator property_signature public_field_definition field_definition"
    ),
    containers=types(
        f"""{_WRAPPERS} expression_statement statement_block if_statement else_clause try_statement
        with_statement class_body interface_body enum_body switch_body"""
    ),
    namespaces=types("internal_module"),
    function_values=types(_FUNCTION_VALUES),
)
