"""What other files can see of a file: its top-level names, and the text that their types come from.

Comments are no part of it, nor is the body of a function that declares what it returns.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from tree_sitter import Node, Query, QueryCursor

from ai_lsp.domain.languages import language_of
from ai_lsp.gate.reach.links import EVERYTHING
from ai_lsp.syntax.grammars import grammar, parse
from ai_lsp.syntax.nodes import field_text, text_of

# What a file declares for the whole project, with no import needed.
GLOBALS = "<globals>"


@dataclass(frozen=True)
class Surface:
    shapes: dict[str, str]

    def depending_on(self, words: set[str]) -> set[str]:
        """The names whose types may follow from any of these words, directly or not."""
        found, pending = set[str](), list(words)
        while pending:
            names = self._users.get(pending.pop(), set()) - found
            found |= names
            pending += names
        return found

    @cached_property
    def _users(self) -> dict[str, set[str]]:
        users: dict[str, set[str]] = {}
        for name, shape in self.shapes.items():
            for word in words_in(shape):
                users.setdefault(word, set()).add(name)
        return users


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


@lru_cache(maxsize=32)
def surface_of(text: str, path: Path) -> Surface:
    language = language_of(path)
    tree = parse(text, language)
    assert tree
    visible = bytearray(text.encode(errors="replace"))
    for start, end in _hidden(tree.root_node, language, bytes(visible)):
        visible[start:end] = b" " * (end - start)
    names_of: Callable[[Node], Iterator[str]] = _python_names
    if language != "python":
        is_global = language.startswith("typescript") and not _MODULE_SYNTAX.search(text)
        names_of = (lambda _: iter([GLOBALS])) if is_global else _script_names
    shapes: dict[str, str] = {}
    for statement in tree.root_node.named_children:
        lines = visible[statement.start_byte : statement.end_byte].splitlines()
        shape = b"\n".join(filter(None, (line.rstrip() for line in lines))).decode(errors="replace")
        for name in set(names_of(statement)) if shape else ():
            shapes[name] = f"{shapes.get(name, '')}{shape}\n"
    return Surface(shapes)


_WORD = re.compile(r"[\w$]+")
_MODULE_SYNTAX = re.compile(r"^\s*(import|export)\b", re.MULTILINE)
_FUNCTIONS = "function_declaration function_expression arrow_function method_definition"
_QUERIES = {
    "python": """
        (comment) @comment
        (expression_statement . (string) @comment .)
        (function_definition return_type: (_) body: (_) @body)""",
    "typescript": "(comment) @comment"
    + "".join(f"({kind} return_type: (_) body: (_) @body)" for kind in _FUNCTIONS.split()),
    "javascript": "(comment) @comment",
}
# A body that declares attributes or globals, or that makes its function a generator.
_PYTHON_LEAK = re.compile(
    rb"^\s*(\(?[\w.]+,\s*)*\(?(self|cls)\.\w+\s*[,:=]|\b(as|for) self\.|\b(global|yield)\b", re.M
)


def _hidden(root: Node, language: str, source: bytes) -> Iterator[tuple[int, int]]:
    for kind, nodes in QueryCursor(_query(language)).captures(root).items():
        for start, end in ((node.start_byte, node.end_byte) for node in nodes):
            if kind == "body":
                is_visible = language == "python" and bool(_PYTHON_LEAK.search(source[start:end]))
            else:  # JavaScript has its types in comments.
                is_visible = language.startswith("javascript") and source.startswith(b"/**", start)
            if not is_visible:
                yield start, end


@cache
def _query(language: str) -> Query:
    found = grammar(language)
    assert found
    return Query(found, _QUERIES[language.removesuffix("react")])


def _python_names(node: Node) -> Iterator[str]:
    match node.type:
        case "function_definition" | "class_definition":
            yield field_text(node, "name")
            yield from re.findall(r"\bglobal +(\w+)", text_of(node))
        case "assignment" | "augmented_assignment" | "type_alias_statement" | "for_statement":
            yield from words_in(field_text(node, "left"))
            for part in filter(None, map(node.child_by_field_name, ("right", "body"))):
                yield from _python_names(part)
        case "named_expression" | "as_pattern_target" | "delete_statement":
            yield from words_in(field_text(node, "name") or text_of(node))
        case "call" if text_of(node).startswith("__all__."):
            yield "__all__"
        case "ERROR":
            yield EVERYTHING
        case kind if _PYTHON_HOLDER.fullmatch(kind):
            for child in node.named_children:
                yield from _python_names(child)


_PYTHON_HOLDER = re.compile(
    r".*_(statement|clause)|decorated_definition|block|with_item|as_pattern"
)
_COMMON_JS = re.compile(r"\b(module\.exports|exports\b)")


def _script_names(node: Node) -> Iterator[str]:
    match node.type:
        case "export_statement":
            yield from _exported_names(node)
        case "lexical_declaration" | "variable_declaration":
            for declarator in node.named_children:
                yield from words_in(field_text(declarator, "name"))
        case "ambient_declaration" if re.match(r"declare\s+(global|module)\b", text_of(node)):
            yield GLOBALS
        case "ambient_declaration" | "internal_module" if not field_text(node, "name"):
            yield from (name for child in node.named_children for name in _script_names(child))
        case "comment" | "ERROR":
            yield EVERYTHING
        case "import_statement":
            pass
        case _ if name := field_text(node, "name"):
            yield name.partition(".")[0]
        case _:
            # `Shop.prototype.pay = ...` and `namespace Shop` add to what they name first.
            text = text_of(node)
            yield from [EVERYTHING] if _COMMON_JS.search(text) else _WORD.findall(text[:200])[:2]


def _exported_names(node: Node) -> Iterator[str]:
    kinds = {child.type: child for child in node.children}
    if "default" in kinds:
        yield "default"
    if "=" in kinds or "namespace" in kinds:
        yield EVERYTHING
    if declaration := node.child_by_field_name("declaration"):
        yield from _script_names(declaration)
    elif "export_clause" in kinds and not node.child_by_field_name("source"):
        for item in kinds["export_clause"].named_children:
            yield field_text(item, "alias") or field_text(item, "name")
