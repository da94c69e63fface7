"""Finds the assertions that a change removes, alters or puts out of reach."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Place
from ai_lsp.domain.languages import language_of
from ai_lsp.syntax.grammars import parse
from ai_lsp.task.hygiene.code import descendants

_ASSERTION = re.compile(
    r"(await )?((self|t)\.)?(assert|expect)|with (pytest\.(raises|warns)|self\.assert)"
    r"|t\.(Error|Fatal|Fail)|require\."
)
_STATEMENTS = ("assert_statement", "expression_statement", "with_statement")
_FUNCTIONS = ("function_definition", "function_declaration", "function_item", "method_definition")
_CALLBACKS = ("arrow_function", "function_expression", "func_literal")
_DETOURS = ("if_", "try_", "with_", "while_", "for_", "match_", "switch_")
_CALL_PARTS = ("attribute", "member_expression", "call", "call_expression")
_LAYOUT = re.compile(r"""[\s;,"'`()]""")


def lost_assertions(change: FileChange, errors: Sequence[Place] = ()) -> list[str]:
    """An assertion may be formatted anew, and may move, but not behind a branch or a return.

    Where it has one of the `errors`, the name or the call at fault may be written anew.
    """
    language, before = language_of(change.old_path), change.before or ""
    faults = [(len(before[: e.start].encode()), len(before[: e.end].encode())) for e in errors]
    new = Counter(map(_identity, _assertions(change.after or "", language)))
    lost = []
    for node in _assertions(before, language):
        if not new[identity := _identity(node)] and (form := _open_form(node, faults)):
            fitting = (each for each in +new if each[1:] == identity[1:] and form.match(each[0]))
            identity = next(fitting, identity)
        if new[identity]:
            new[identity] -= 1
        else:
            lost.append(_source(node))
    return list(dict.fromkeys(lost))


def _assertions(text: str, language: str) -> Iterator[Node]:
    tree = parse(text, language)
    for node in descendants(tree.root_node) if tree else ():
        if node.type in _STATEMENTS and _ASSERTION.match(_text(node)):
            yield node


def _source(assertion: Node) -> str:
    text = _text(assertion)
    return text.partition("\n")[0] if assertion.type == "with_statement" else text


def _identity(assertion: Node) -> tuple[str, ...]:
    return _LAYOUT.sub("", _source(assertion)), *_obstacles(assertion)


def _open_form(assertion: Node, faults: Sequence[tuple[int, int]]) -> re.Pattern[str] | None:
    """Matches the assertion with anything in the place of its faults, which are byte ranges."""
    source, base = _source(assertion).encode(), assertion.start_byte
    spans = [_widened(assertion, *each) for each in faults if 0 <= each[0] - base < len(source)]
    if not spans:
        return None
    starts, ends = zip(*spans, strict=True)
    kept = (source[: min(starts) - base], source[max(ends) - base :])
    head, tail = (re.escape(_LAYOUT.sub("", part.decode(errors="replace"))) for part in kept)
    return re.compile(f"{head}.*{tail}$")


def _widened(assertion: Node, start: int, end: int) -> tuple[int, int]:
    """A checker may mark only the name of a call whose arguments are wrong."""
    node = assertion.descendant_for_byte_range(start, end)
    while node and (node := node.parent) and node.type in _CALL_PARTS:
        if node.start_byte > assertion.start_byte:
            start, end = node.start_byte, node.end_byte
    return start, end


def _obstacles(node: Node) -> Iterator[str]:
    """What stands between the start of its function and the statement."""
    while (parent := node.parent) and parent.type not in (*_FUNCTIONS, *_CALLBACKS):
        if parent.type.startswith(_DETOURS) and not _is_plain_with(parent):
            yield parent.type
        for earlier in parent.children[: parent.children.index(node)]:
            yield from _returns(earlier)
        node = parent


def _is_plain_with(node: Node) -> bool:
    header = _text(node).partition("\n")[0]
    return node.type == "with_statement" and not re.search("suppress|[rR]aises", header)


def _returns(node: Node) -> Iterator[str]:
    if node.type in ("return_statement", "return_expression"):
        yield "return"
    elif node.type not in (*_FUNCTIONS, *_CALLBACKS):
        for child in node.named_children:
            if child.type.endswith(("statement", "block", "clause", "return_expression")):
                yield from _returns(child)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
