"""Finds what a file defines and imports outside its functions, and each thing's framework role."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ai_lsp.index.results import Kind
from ai_lsp.syntax.frameworks import roles_in
from ai_lsp.syntax.imports import imports_of
from ai_lsp.syntax.tree import field_text, text_of

_LONGEST_SIGNATURE = 400
_LONGEST_VALUE = 120
_LONGEST_LEAD = 1_000

_NODE_TYPES = {
    Kind.FUNCTION: "function_definition function_declaration generator_function_declaration "
    "function_signature function_item function_signature_item",
    Kind.METHOD: "method_definition method_signature abstract_method_signature "
    "method_declaration constructor_declaration",
    Kind.CLASS: "class_definition class_declaration abstract_class_declaration "
    "record_declaration struct_item class_specifier struct_specifier",
    Kind.TYPE: "interface_declaration type_alias_declaration type_alias_statement type_spec "
    "enum_declaration enum_item enum_specifier trait_item type_item type_definition",
    Kind.VARIABLE: "assignment variable_declarator public_field_definition field_definition "
    "property_signature const_spec var_spec const_item static_item",
}
_KINDS = {node_type: kind for kind, types in _NODE_TYPES.items() for node_type in types.split()}
_CONTAINERS = re.compile(
    r"(expression|export|if|try|with)_statement|(elif|else|except)_clause|(statement_)?block"
    r"|(lexical|variable|ambient|type|const|var|field|template|import)_declaration|ERROR"
    r"|(decorated|namespace)_definition|\w+_body|\w*(declaration|spec)_list|preproc_(if\w*|else)"
)
_NAMESPACES = frozenset({"impl_item", "mod_item", "internal_module"})
_FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
_NAME_FIELDS = ("name", "left", "property", "declarator")
_NAME = re.compile(r"[\w$#]+")


class Found(NamedTuple):
    name: str
    kind: Kind
    signature: str
    line: int
    owner: str = ""
    role: str = ""
    export: str = ""  # "named" or "default", if the statement says so.


def survey(root: Node, source: bytes, language: str, path: Path) -> tuple[list[Found], list[Node]]:
    """The definitions, and the nodes that import something."""
    statements = list(_statements(root))
    imports = {
        node: found
        for node, _, owner in statements
        if not owner and (found := imports_of(node, language))
    }
    roles = roles_in(language, (each for found in imports.values() for each in found), path)
    by_header = [role for role in roles if "name" not in role[1].groupindex]
    definitions = []
    for node, lead, owner in statements:
        if node.type in _KINDS and node not in imports and (name := _name(node)):
            before = source[lead : min(node.start_byte, lead + _LONGEST_LEAD)].decode(
                errors="replace"
            )
            kind, signature = _describe(node, source, owner)
            if node.type == "variable_declarator" and (keyword := _KEYWORD.search(before)):
                signature = f"{keyword[0]} {signature}"
            header = f"{_one_line(before)} {signature}" if "@" in before else signature
            role = next((role for role, pattern in by_header if pattern.search(header)), "")
            export = "" if owner else _export(before)
            definitions.append(
                Found(name, kind, signature, node.start_point[0], owner, role, export)
            )
    for role, pattern in roles:
        if "name" in pattern.groupindex:
            definitions += _calls(root, source, role, pattern)
    return definitions, list(imports)


_KEYWORD = re.compile(r"\b(const|let|var)\b")
_WRAPPERS = frozenset(
    {"decorated_definition", "export_statement", "ambient_declaration"}
    | {"lexical_declaration", "variable_declaration"}
)


def _statements(root: Node) -> Iterator[tuple[Node, int, str]]:
    """Each node, the byte where its decorators or keywords begin, and its owner's name."""
    pending: list[tuple[Node, int | None, str]] = [(root, None, "")]
    while pending:
        node, lead, owner = pending.pop()
        node_type = node.type
        start = node.start_byte if lead is None else lead
        if node is root or _CONTAINERS.fullmatch(node_type):
            lead = start if node_type in _WRAPPERS else None
            pending += ((child, lead, owner) for child in reversed(node.named_children))
            continue
        yield node, start, owner
        if node_type == "function_definition":  # An application's factory holds its routes.
            inner = (node.child_by_field_name("body") or node).named_children
            pending += (
                (each, None, _name(node)) for each in inner if each.type == "decorated_definition"
            )
        has_members = node_type in _NAMESPACES or _KINDS.get(node_type) in (Kind.CLASS, Kind.TYPE)
        if has_members and (body := node.child_by_field_name("body")):
            pending.append((body, None, _name(node) or field_text(node, "type")))


def _name(node: Node) -> str:
    for field in _NAME_FIELDS:
        if named := node.child_by_field_name(field):
            # C wraps a name in declarators, and C++ in its class.
            while inner := named.child_by_field_name("declarator") or (
                named.type == "qualified_identifier" and named.child_by_field_name("name")
            ):
                named = inner
            name = text_of(named)
            name = name.partition("[")[0] if named.type == "type" else name
            is_mention = node.type.endswith("_specifier") and not node.child_by_field_name("body")
            return name if _NAME.fullmatch(name) and not is_mention else ""
    return ""


def _describe(node: Node, source: bytes, owner: str) -> tuple[Kind, str]:
    kind, holder = _KINDS[node.type], node
    if (value := node.child_by_field_name("value")) and value.type in _FUNCTION_VALUES:
        kind, holder = Kind.FUNCTION, value
    if body := holder.child_by_field_name("body"):
        last = body.prev_sibling
        while last and last.is_extra:
            last = last.prev_sibling
        end, longest = last.end_byte if last else body.start_byte, _LONGEST_SIGNATURE
    else:
        end = node.end_byte
        longest = _LONGEST_VALUE if kind is Kind.VARIABLE else _LONGEST_SIGNATURE
    text = source[node.start_byte : min(end, node.start_byte + 4 * longest)]
    signature = _one_line(text.decode(errors="replace")).rstrip(":;")[:longest]
    is_method = owner and kind is Kind.FUNCTION and not _is_in_function(node)
    return Kind.METHOD if is_method else kind, signature


def _is_in_function(node: Node) -> bool:
    if node.prev_sibling is None or node.prev_sibling.type != "decorator":
        return False
    holder = node.parent and node.parent.parent and node.parent.parent.parent
    return holder is not None and holder.type == "function_definition"


def _export(before: str) -> str:
    if not before.startswith("export"):
        return ""
    return "default" if "default" in before.split()[:2] else "named"


def _calls(root: Node, source: bytes, role: str, pattern: re.Pattern[str]) -> Iterator[Found]:
    for match in re.finditer(pattern.pattern.encode(), source):
        node = root.descendant_for_byte_range(match.start(), match.end())
        if node and node.type in ("call", "call_expression"):  # Not in a comment or a string.
            head = source[match.start() : min(node.end_byte, match.end() + _LONGEST_VALUE)]
            head = head.partition(b"{\n")[0]
            name = match["name"].decode(errors="replace")
            signature = _one_line(head.decode(errors="replace"))
            yield Found(name, Kind.CALL, signature, node.start_point[0], role=role)


def _one_line(text: str) -> str:
    if "\n" not in text:
        return text.strip()
    text = " ".join(re.sub(r"(^|\s)(#|//) .*", "", text).split())
    return text.replace("( ", "(").replace(", )", ")").replace(" )", ")")
