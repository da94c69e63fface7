"""Undefined names in Python that its checker takes for unreachable, and so does not check.

The checker may be wrong about that: without stubs, a Django field is never `None`. It still marks
such code, and it has the last word on each name, since it knows the project's built-ins.
"""

import builtins
import keyword
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from tree_sitter import Node

from ai_lsp.domain.positions import utf16_length, with_lf
from ai_lsp.languages.registry import syntax_for
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.replies import UNNECESSARY
from ai_lsp.lsp.server import Channel
from ai_lsp.syntax.tree import text_of

_UNDEFINED = ("unresolved-reference", "reportUndefinedVariable")
_SKIPPED = re.compile("^Code is .*(unreachable|not analyzed)")
# Code for another Python is unreachable too, and has that version's built-ins.
_BUILT_IN = frozenset(
    {*vars(builtins), "WindowsError", "PythonFinalizationError", "frozendict", "sentinel"}
    | {"unicode", "basestring", "long", "xrange", "unichr", "raw_input", "file", "buffer", "cmp"}
    | {"reload", "execfile", "reduce", "intern", "apply", "coerce", "StandardError"}
)
_NO_NAME = re.compile(r"""#.*|\b[rbfRBF]{1,2}(?=["'])|("[^"\n]*"|'[^'\n]*')|\.\w+""")
_FIELD = re.compile(r"\{.*?(?:\}|!(?=[rsa][:}]))")
_ASSIGNED = re.compile(r"\w+ *=(?!=)")
_FIRST_DEFINITION = re.compile(r"\n(?:def|class|async) ")
_TOP_LEVEL = re.compile(r"\n(?:def |class |async def )?(\w+)")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
# Where this code does run, it may bring more names than here: `ctypes` has `windll` on Windows.
_STAR_IMPORT = re.compile(r"^[ \t]*from +[\w.]+ +import *\*", re.MULTILINE)
_EXCUSED_LINE = re.compile(r"# *((type|ty|pyright) *: *ignore|noqa)")
_EXCUSED_FILE = re.compile(
    r"^# *((type|ty) *: *ignore|pyright *:.*Undefined)|no_type_check|\bglobals\(\)", re.MULTILINE
)
# Where a name is surely read: anywhere in the first kinds of node, and in one field of the others.
_READ_IN = frozenset(
    {"argument_list", "call", "subscript", "slice", "pair", "set", "decorator", "await", "yield"}
    | {"binary_operator", "boolean_operator", "comparison_operator", "not_operator"}
    | {"unary_operator", "conditional_expression", "dictionary_splat", "interpolation"}
    | {"expression_statement", "return_statement", "raise_statement", "assert_statement"}
    | {"if_statement", "elif_clause", "while_statement", "if_clause", "with_item"}
    | {"list_comprehension", "set_comprehension", "generator_expression"}
)
_READ_AS = {
    "attribute": "object",
    "lambda": "body",
    **dict.fromkeys(("keyword_argument", "named_expression", "default_parameter"), "value"),
    **dict.fromkeys(("assignment", "augmented_assignment"), "right"),
    **dict.fromkeys(("for_statement", "for_in_clause"), "right"),
}
_GROUPS = ("parenthesized_expression", "tuple", "list", "expression_list", "list_splat")


async def undefined_in_unreachable(channel: Channel, path: Path, found: list[Json]) -> list[Json]:
    """The diagnostics that `found` would have, had the checker looked at those names."""
    skipped = {
        line
        for entry in found
        if UNNECESSARY in entry.get("tags", ()) and _SKIPPED.search(entry["message"])
        for line in range(entry["range"]["start"]["line"], entry["range"]["end"]["line"] + 1)
    }
    if not skipped:
        return []
    text = with_lf(channel.text(path))
    reported = [entry["range"] for entry in found if entry.get("code") in _UNDEFINED]
    suspects = [each for each in _unbound(text, skipped) if each[1] not in reported]
    if not suspects or _EXCUSED_FILE.search(text) or _STAR_IMPORT.search(text):
        return []
    question = "\n".join(name for name, _ in suspects)
    answers = await channel.pull_once(path.with_name(f"ai_lsp_names_{path.stem}.py"), question)
    return [
        entry | {"range": suspects[entry["range"]["start"]["line"]][1]}
        for entry in answers
        if entry.get("severity") == 1 and entry.get("code") in _UNDEFINED
    ]


def _unbound(text: str, wanted: set[int]) -> Iterator[tuple[str, Json]]:
    """The names that these lines read and that nothing in reach may bind, each with its range."""
    lines = text.split("\n")
    if not (words := _strangers(text, lines, wanted)):
        return
    tree = syntax_for("python").parse(text)
    assert tree
    root, reads = tree.root, list[Node]()
    scopes = defaultdict[str, list[Node]](list)
    for name, node in _names(root, text, words):
        if not _is_read(node):
            scopes[name].append(root if root.has_error else _scope(node, root))
        elif node.start_point.row in wanted and not name.startswith("__"):
            reads.append(node)
    for node in reads:
        name, row = text_of(node), node.start_point.row
        is_bound = any(node.start_byte in range(*scope.byte_range) for scope in scopes[name])
        if not is_bound and not _EXCUSED_LINE.search(lines[row]):
            offset = tree.offset(node.start_byte)
            start = utf16_length(text[text.rfind("\n", 0, offset) + 1 : offset])
            edges = {"start": start, "end": start + utf16_length(name)}
            yield name, {edge: {"line": row, "character": at} for edge, at in edges.items()}


def _strangers(text: str, lines: list[str], wanted: set[int]) -> set[str]:
    """The words of these lines that are not plainly known. Mostly none, which saves a parse."""
    words = set[str]()
    for first in (row for row in wanted if row - 1 not in wanted):
        code = "\n".join(
            lines[row] for row in takewhile(wanted.__contains__, range(first, len(lines)))
        )
        top = next((row for row in reversed(range(first)) if "def " in lines[row]), first)
        above = _words("\n".join(lines[top:first]))
        words |= _words(_ASSIGNED.sub(" ", code)) - above
    if words := words.difference(_BUILT_IN, keyword.kwlist):
        first_definition = _FIRST_DEFINITION.search(text)
        words -= _words(text[: first_definition.start()] if first_definition else text)
    return words and words.difference(_TOP_LEVEL.findall(text))


@lru_cache(maxsize=256)  # Typing leaves most of these stretches as they were.
def _words(code: str) -> frozenset[str]:
    """Roughly its names: no members and comments, and of strings only the fields."""
    bare = _NO_NAME.sub(lambda found: " ".join(["", *_FIELD.findall(found[1] or ""), ""]), code)
    return frozenset(_NAME.findall(bare))


def _names(root: Node, text: str, words: set[str]) -> Iterator[tuple[str, Node]]:
    """Each identifier that is one of these words, except members and keywords."""
    wanted = {word.encode(): word for word in words}
    pattern = rb"(?:%b)(?![\w\x80-\xff])" % b"|".join(wanted)
    for found in re.finditer(pattern, text.encode(errors="replace")):
        node = root.descendant_for_byte_range(*found.span())
        if node and node.type == "identifier" and node.text == found[0] and node.parent:
            label = {"attribute": "attribute", "keyword_argument": "name"}.get(node.parent.type)
            if not label or node.parent.child_by_field_name(label) != node:
                yield wanted[found[0]], node


def _is_read(node: Node) -> bool:
    while (parent := node.parent) and parent.type in _GROUPS:
        node = parent
    if parent is None:
        return False
    if field := _READ_AS.get(parent.type):
        return parent.child_by_field_name(field) == node
    return parent.type in _READ_IN


def _scope(name: Node, root: Node) -> Node:
    """The widest stretch in which a binding at this name could be seen."""
    node = name.parent
    if node and node.type == "global_statement":
        return root
    node = node and node.parent  # A function's own name is bound outside it.
    while node and node.type != "function_definition":
        node = node.parent
    return node or root
