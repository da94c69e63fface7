"""Finds what a file defines and imports outside its functions, and each thing's framework role."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.frameworks import Framework
from ai_lsp.syntax.imports import ImportedName
from ai_lsp.syntax.nodes import NodeTypes
from ai_lsp.syntax.tree import Tree

_LONGEST_SIGNATURE = 400
_LONGEST_VALUE = 120
_LONGEST_LEAD = 1_000
_NAME = re.compile(r"[\w$#]+")


class Found(NamedTuple):
    """A definition. `lead` is the decorators and keywords before its signature."""

    name: str
    signature: str
    role: str = ""
    lead: str = ""
    is_top_level: bool = False


class _Statement(NamedTuple):
    node: Node
    start: int | None = None  # The byte at which the wrappers around it begin.
    is_top_level: bool = True


def definitions_and_imports(
    tree: Tree, syntax: Syntax, path: Path
) -> tuple[list[Found], list[ImportedName]]:
    """A file's definitions and imports."""
    imported: list[ImportedName] = []
    candidates = []
    defining = syntax.nodes.functions | syntax.nodes.classes | syntax.nodes.variables
    for statement in _statements(tree.root, syntax):
        if statement.is_top_level and (names := syntax.imports.read(statement.node)):
            imported += names
        elif statement.node.type in defining:
            candidates.append(statement)
    roles = _roles(syntax, syntax.frameworks_of((each.module for each in imported), path))
    by_header = [(role, pattern) for role, pattern in roles if "name" not in pattern.groupindex]
    definitions = []
    for statement in candidates:
        if found := _definition(statement, tree.source, syntax):
            header = found.signature
            if "@" in found.lead:
                header = f"{_one_line(found.lead)} {header}"
            role = next((role for role, pattern in by_header if pattern.search(header)), "")
            definitions.append(found._replace(role=role))
    for role, pattern in roles:
        if "name" in pattern.groupindex:
            definitions += _calls(tree, syntax.nodes, role, pattern)
    return definitions, imported


def _roles(syntax: Syntax, used: list[Framework]) -> list[tuple[str, re.Pattern[str]]]:
    """The roles that a file's code may have, such as "Django model", the likeliest first."""
    return [
        (f"{framework.name} {role.name}", re.compile(role.pattern))
        for framework in dict.fromkeys([*used, *syntax.frameworks])
        for role in framework.roles
        if role.is_distinctive or framework in used
    ]


def _statements(root: Node, syntax: Syntax) -> Iterator[_Statement]:
    """The statements at the top level, and the members of classes and namespaces."""
    nodes = syntax.nodes
    pending = [_Statement(root)]
    while pending:
        node, start, is_top_level = statement = pending.pop()
        if node is root or node.is_error or node.type in nodes.containers:
            if node.type not in nodes.wrappers:
                start = None
            elif start is None:
                start = node.start_byte
            pending += (_Statement(each, start, is_top_level) for each in node.named_children[::-1])
            continue
        yield statement
        inner = list(syntax.local_definitions(node))
        if node.type in nodes.namespaces or node.type in nodes.classes:
            inner += node.children_by_field_name("body")
        pending += (_Statement(each, is_top_level=False) for each in inner)


def _definition(statement: _Statement, source: bytes, syntax: Syntax) -> Found | None:
    node, start, is_top_level = statement
    if not _NAME.fullmatch(name := syntax.defined_name(node)):
        return None
    value = node.child_by_field_name("value")
    holder = value if value and value.type in syntax.nodes.function_values else node
    end, longest = node.end_byte, _LONGEST_SIGNATURE
    if body := holder.child_by_field_name("body"):
        last = body.prev_sibling
        while last and last.is_extra:
            last = last.prev_sibling
        end = last.end_byte if last else body.start_byte
    elif holder.type in syntax.nodes.variables:
        longest = _LONGEST_VALUE
    lead = "" if start is None else _text(source, start, node.start_byte, _LONGEST_LEAD)
    header = _one_line(_text(source, node.start_byte, end, 4 * longest)).rstrip(":;")[:longest]
    signature = syntax.signature_prefix(node, lead) + header
    return Found(name, signature, lead=lead, is_top_level=is_top_level)


def _calls(tree: Tree, nodes: NodeTypes, role: str, pattern: re.Pattern[str]) -> Iterator[Found]:
    """The calls that define a name for a framework, as a route's does."""
    for match in re.finditer(pattern.pattern.encode(), tree.source):
        node = tree.root.descendant_for_byte_range(*match.span())
        if node and node.type == nodes.call:  # Not in a comment or a string.
            head = _text(tree.source, match.start(), node.end_byte, len(match[0]) + _LONGEST_VALUE)
            name, signature = match["name"].decode(errors="replace"), head.partition("{\n")[0]
            yield Found(name, _one_line(signature), role)


def _text(source: bytes, start: int, end: int, most_bytes: int) -> str:
    return source[start : min(end, start + most_bytes)].decode(errors="replace")


def _one_line(text: str) -> str:
    if "\n" not in text:
        return text.strip()
    text = " ".join(re.sub(r"(^|\s)(#|//) .*", "", text).split())
    return text.replace("( ", "(").replace(", )", ")").replace(" )", ")")
