"""What other files can see of a file: its top-level names, and the text that their types come from.

Comments are no part of it, nor is a function's body, unless its result is inferred from it,
nor a function in the value of an exported variable that has a type. The rest of such a value
counts: it narrows a union for the code below it.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path

from tree_sitter import Node, Query, QueryCursor

from ai_lsp.gate.reach.attributes import attributes_in, without_overruled
from ai_lsp.gate.reach.declarations import (
    GLOBALS,
    annotated_fields,
    as_parsable,
    global_names,
    is_implicit,
    is_misread,
    methods_of,
    python_names,
    script_names,
)
from ai_lsp.gate.reach.links import EVERYTHING
from ai_lsp.gate.reach.namespaces import modules_in, uses_of
from ai_lsp.languages.registry import language_id, syntax_for
from ai_lsp.syntax.tree import load


@dataclass(frozen=True)
class Surface:
    """For each top-level name, the text of its parts: its members, and the rest as `_WHOLE`.

    `modules` are the names of a script's `import * as`, and `module_uses` what all of its code
    makes of them.
    """

    shapes: dict[str, dict[str, str]] = field(default_factory=dict)
    modules: frozenset[str] = frozenset()
    module_uses: frozenset[str] = frozenset()

    def changed_since(self, old: "Surface") -> tuple[set[str], dict[str, set[str]]]:
        """The names that changed as a whole, and the changed members of the others."""
        names, members = set(), {}
        for name in self.shapes.keys() | old.shapes.keys():
            differing = self.shapes.get(name, {}).items() ^ old.shapes.get(name, {}).items()
            if _WHOLE in (parts := {part for part, _ in differing}):
                names.add(name)
            elif parts:
                members[name] = parts
        return names, members

    def members(self, name: str) -> set[str]:
        return self.shapes.get(name, {}).keys() - {_WHOLE}

    def depending_on(self, words: Iterable[str], *, by_member: bool) -> tuple[set[str], set[str]]:
        """The names, and the members, whose types may follow from these words, directly or not.

        A member's word begins with a dot.
        """
        names, members, pending = set[str](), set[str](), list(words)
        while pending:
            for name, part in self._users.get(pending.pop(), ()):
                if by_member and part != _WHOLE:
                    members.add(part)
                elif name not in names:
                    names.add(name)
                    pending.append(name)
        return names, members

    @cached_property
    def _users(self) -> dict[str, list[tuple[str, str]]]:
        users: dict[str, list[tuple[str, str]]] = {}
        for name, parts in self.shapes.items():
            for part, shape in parts.items():
                # A protocol's `def pay` is about the member `.pay`.
                tokens = set(_TOKEN.findall(_DEFINITION.sub(".", shape)))
                tokens |= uses_of(self.modules, shape)
                for word in tokens - {f".{part or name}", part or name}:
                    users.setdefault(word, []).append((name, part))
        return users


@lru_cache(maxsize=512)
def surface_of(text: str, path: Path) -> Surface:
    language = language_id(path)
    tree = syntax_for(language).parse(as_parsable(text) if language == "typescript" else text)
    assert tree
    source = text.encode(errors="replace")
    visible = bytearray(source)
    found = QueryCursor(_query(language)).captures(tree.root)
    for start, end in _comments(found, language, source):
        _blank(visible, start, end)
    modules, module_uses = (
        (frozenset[str](),) * 2
        if language == "python"
        else modules_in(visible.decode(errors="replace"))
    )
    for start, end in _hidden(found, source):
        _blank(visible, start, end)
    names_of = python_names if language == "python" else script_names
    is_typescript = language.startswith("typescript")
    is_global = is_typescript and not _MODULE_SYNTAX.search(text)
    shapes: dict[str, dict[str, str]] = {}
    for statement in tree.root.named_children:
        parts = [each for each in _parts(statement, source, visible, is_typescript) if each[1]]
        if not parts:
            continue
        names = {GLOBALS} if is_global else set(names_of(statement))
        if language != "python" and is_misread(statement, tree.root):
            names.add(EVERYTHING)
        for name in names:
            known = shapes.setdefault(name, {})
            for part, shape in parts:
                known[part] = f"{known.get(part, '')}{shape}\n"
    return Surface(shapes, modules, module_uses)


def _parts(
    statement: Node, source: bytes, visible: bytearray, is_typescript: bool
) -> Iterator[tuple[str, str]]:
    """It takes the members out of `visible`, which leaves the rest of their class."""
    assigned: list[tuple[str, str]] = []
    for name, member, body in methods_of(statement):
        # TypeScript infers a field from the constructor alone.
        may_infer = name in _CONSTRUCTORS or not is_typescript
        if body and may_infer and _ASSIGNS.search(source, *body.byte_range):
            signature = _shape(source[member.start_byte : body.start_byte])
            indent = b" " * body.start_point.column
            assigned += attributes_in(signature, _shape(indent + source[slice(*body.byte_range)]))
        if body and name in _CONSTRUCTORS:
            _blank(visible, *body.byte_range)
        if not is_implicit(name, member, statement):
            is_generator = body is not None and b"yield" in source[slice(*body.byte_range)]
            yield name, _shape(visible[slice(*member.byte_range)]) + " yield" * is_generator
            _blank(visible, *member.byte_range)
    yield from without_overruled(assigned, set(annotated_fields(statement)) if assigned else set())
    yield _WHOLE, _shape(visible[slice(*statement.byte_range)])


def _blank(code: bytearray, start: int, end: int) -> None:
    code[start:end] = b" " * (end - start)


def _shape(code: bytes | bytearray) -> str:
    return b"\n".join(filter(None, map(bytes.rstrip, bytes(code).splitlines()))).decode(
        errors="replace"
    )


_WHOLE = ""
_CONSTRUCTORS = ("__init__", "constructor")
_ASSIGNS = re.compile(rb"(self|cls|this)\.\w+\s*[,:=)]")
_TOKEN = re.compile(r"(?:(?<!\.)\.)?[\w$]+")
_DEFINITION = re.compile(r"\bdef +")
_MODULE_SYNTAX = re.compile(r"^\s*(import|export)\b", re.MULTILINE)
_FUNCTIONS = "function_declaration function_expression arrow_function method_definition"
_SCRIPT_QUERY = "(comment) @comment" + "".join(f"({kind}) @function" for kind in _FUNCTIONS.split())
_ANNOTATED = """
    (program (export_statement (lexical_declaration
        (variable_declarator type: (_) value: (_) @annotated))))"""
_PYTHON_QUERY = """
    (comment) @comment
    (expression_statement . (string) @comment .)
    (function_definition) @function"""
_GIVES_VALUE = re.compile(rb"\breturn[ \t(]+[^\s;}]|\byield\b")


def _comments(
    found: dict[str, list[Node]], language: str, source: bytes
) -> Iterator[tuple[int, int]]:
    for comment in found.get("comment", ()):
        # JavaScript has its types in comments.
        if not (
            language.startswith("javascript") and source.startswith(b"/**", comment.start_byte)
        ):
            yield comment.byte_range


def _hidden(found: dict[str, list[Node]], source: bytes) -> Iterator[tuple[int, int]]:
    """The code that no type is inferred from."""
    typed = sorted(value.byte_range for value in found.get("annotated", ()) if not value.has_error)
    for function in found.get("function", ()):
        above = bisect_right(typed, function.start_byte, key=lambda span: span[0])
        if above and function.start_byte < typed[above - 1][1]:
            yield function.byte_range
        elif body := function.child_by_field_name("body"):
            start, end = body.byte_range
            is_inferred = not function.child_by_field_name("return_type") and (
                not body.type.endswith("block") or _GIVES_VALUE.search(source, start, end)
            )
            if not is_inferred and not _declares_global(source[start:end]):
                yield start, end


def _declares_global(body: bytes) -> bool:
    return b"global " in body and bool(global_names(body.decode(errors="replace")))


@cache
def _query(language: str) -> Query:
    grammar = syntax_for(language).grammar
    found = load(grammar) if grammar else None
    assert found
    if language == "python":
        return Query(found, _PYTHON_QUERY)
    return Query(found, _SCRIPT_QUERY + _ANNOTATED * language.startswith("typescript"))
