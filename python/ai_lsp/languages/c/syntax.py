"""The syntax of C and C++."""

import re
from collections.abc import Iterator
from dataclasses import replace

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
from ai_lsp.syntax.tree import Grammar, field_text, text_of

_DIGIT_SEPARATORS = r"\b\d\w*(?:'\w+)+"
_RAW_STRING = Construct(Kind.STRING, r'\b(?:u8|[uUL])?R"(\w*)\(', ')*"')
_TRANSPARENT = """expression_statement field_declaration template_declaration preproc_if
    preproc_ifdef preproc_else"""
_NODES = NodeTypes(
    scopes=each("function_definition lambda_expression", ScopeKind.FUNCTION)
    | each("class_specifier struct_specifier union_specifier enum_specifier", ScopeKind.CLASS)
    | each("namespace_definition", ScopeKind.NAMESPACE),
    naming={"assignment_expression": "left"},
    wrappers=types("template_declaration"),
    binds=each("declaration type_definition function_definition", "declarator")
    | each("class_specifier struct_specifier preproc_def preproc_function_def", "name"),
    binds_inside={"for_range_loop": "declarator"},
    parameter_lists=types("parameter_list"),
    patterns=each("init_declarator pointer_declarator array_declarator", "declarator")
    | each("function_declarator parameter_declaration", "declarator")
    | each("optional_parameter_declaration variadic_parameter_declaration", "declarator")
    | each("reference_declarator", ALL),
    transparent=types(_TRANSPARENT),
    functions=types("function_definition"),
    classes=types("class_specifier struct_specifier enum_specifier type_definition"),
    containers=types(
        f"""{_TRANSPARENT} namespace_definition declaration_list field_declaration_list
        if_statement else_clause try_statement"""
    ),
)


class _C(Syntax):
    def scope_name(self, node: Node) -> str:
        name = node.child_by_field_name("name") or node.child_by_field_name("declarator")
        # A name is wrapped in one declarator for each `*`, `&` and list of parameters.
        while name and name.type.endswith("_declarator"):
            name = name.child_by_field_name("declarator") or next(iter(name.named_children), None)
        return text_of(name)

    def defined_name(self, node: Node) -> str:
        if node.type.endswith("_specifier") and not node.child_by_field_name("body"):
            return ""  # `struct point` only mentions a type.
        return self.scope_name(node).rpartition("::")[2].strip()


def _read_include(node: Node) -> Iterator[ImportedName]:
    yield ImportedName(field_text(node, "path").strip('"<>'))


C = _C(
    Lexicon(C_FAMILY, skips=_DIGIT_SEPARATORS),
    Grammar("tree_sitter_c"),
    _NODES,
    Imports({"preproc_include": _read_include}, start=r"#\s*include\b"),
    comment_mark="//",
    directive=re.compile(r"\s*#\s*(if|el|endif)"),
    is_code=True,
)
CPP = replace(
    C,
    lexicon=Lexicon((_RAW_STRING, *C_FAMILY), skips=_DIGIT_SEPARATORS),
    grammar=Grammar("tree_sitter_cpp"),
)
DIALECTS = {"c": C, "cpp": CPP}
