"""Finds the assertions that a change removes, alters or puts out of reach."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Place
from ai_lsp.languages.registry import language_id, syntax_for
from ai_lsp.languages.toolchain import any_of, gathered
from ai_lsp.syntax.tree import text_of
from ai_lsp.task.hygiene.code import descendants

_ASSERTION = any_of(lambda each: each.assertions, r"(await )?(assert|expect)")
_STATEMENTS = ("assert_statement", "expression_statement", "with_statement")
_FUNCTIONS = gathered(
    lambda each: each.function_nodes, "function_definition", "function_declaration"
)
_DETOURS = ("if_", "try_", "with_", "while_", "for_", "match_", "switch_")
_CALL_PARTS = gathered(lambda each: each.call_nodes, "call_expression")
_ARGUMENTS = ("argument_list", "arguments")
# What may stand for a name or a call. A constant or an `or` would make the assertion idle.
_REFERENCES = gathered(
    lambda each: each.reference_nodes,
    *(*_CALL_PARTS, "identifier", "subscript_expression", "await_expression"),
)
_LAYOUT = re.compile(r"""[\s;,"'`()]""")


def lost_assertions(change: FileChange, errors: Sequence[Place] = ()) -> list[str]:
    """The old assertions that no longer run as they did.

    One may be formatted anew, and may move, but not behind a branch or a return. Where it has one
    of the `errors`, the name or the call at fault may be written anew.
    """
    language, before = language_id(change.old_path), change.before or ""
    faults = [(len(before[: e.start].encode()), len(before[: e.end].encode())) for e in errors]
    rewritten = list(_assertions(change.after or "", language))
    new, lost = Counter(map(_identity, rewritten)), []
    for node in _assertions(before, language):
        if not new[identity := _identity(node)] and (fault := _fault_in(node, faults)):
            mended = (_identity(each) for each in rewritten if _mends(each, node, fault))
            identity = next((each for each in mended if new[each]), identity)
        if new[identity]:
            new[identity] -= 1
        else:
            lost.append(_source(node))
    return list(dict.fromkeys(lost))


def _assertions(text: str, language: str) -> Iterator[Node]:
    tree = syntax_for(language).parse(text)
    for node in descendants(tree.root) if tree else ():
        if node.type in _STATEMENTS and _ASSERTION.match(text_of(node)):
            yield node


def _source(assertion: Node) -> str:
    text = text_of(assertion)
    return text.partition("\n")[0] if assertion.type == "with_statement" else text


def _identity(assertion: Node) -> tuple[str, ...]:
    return _LAYOUT.sub("", _source(assertion)), *_obstacles(assertion)


def _fault_in(assertion: Node, faults: Sequence[tuple[int, int]]) -> Node | None:
    """The part that may be written anew, given the byte ranges of the errors."""
    length = len(_source(assertion).encode())
    spans = [each for each in faults if 0 <= each[0] - assertion.start_byte < length]
    if not spans:
        return None
    starts, ends = zip(*spans, strict=True)
    node = assertion.descendant_for_byte_range(min(starts), max(ends))
    # A checker may mark only the name of a call whose arguments are wrong.
    while node and (parent := node.parent) and _is_tested_call(parent):
        node = parent
    if node is None or node.type in _CALL_PARTS:
        return node
    argument = node.parent if node.parent and node.parent.type == "keyword_argument" else node
    arguments = argument.parent
    if arguments and arguments.type in _ARGUMENTS and arguments.parent:
        return arguments if _is_tested_call(arguments.parent) else node
    return node


def _is_tested_call(node: Node) -> bool:
    """Whether it is part of a call, other than the one that asserts."""
    return node.type in _CALL_PARTS and not _ASSERTION.match(text_of(node))


def _mends(new: Node, old: Node, fault: Node) -> bool:
    """Whether `new` is `old` with one part of a like kind in the place of the `fault`."""
    return _identity(new)[1:] == _identity(old)[1:] and any(
        _around(part, new) == _around(fault, old) and _may_replace(part, fault)
        for part in descendants(new)
    )


def _around(part: Node, assertion: Node) -> list[str]:
    source, base = _source(assertion).encode(), assertion.start_byte
    kept = (source[: part.start_byte - base], source[part.end_byte - base :])
    return [_LAYOUT.sub("", each.decode(errors="replace")) for each in kept]


def _may_replace(part: Node, fault: Node) -> bool:
    if fault.type in _ARGUMENTS:
        return part.type == fault.type
    if _is_constant(fault):
        return part.is_named
    return not _is_constant(part) and part.type in (fault.type, *_REFERENCES)


def _is_constant(node: Node) -> bool:
    return not any(each.type.endswith("identifier") for each in descendants(node))


def _obstacles(node: Node) -> Iterator[str]:
    """What stands between the start of its function and the statement."""
    while (parent := node.parent) and parent.type not in _FUNCTIONS:
        if parent.type.startswith(_DETOURS) and not _is_plain_with(parent):
            yield parent.type
        for earlier in parent.children[: parent.children.index(node)]:
            yield from _returns(earlier)
        node = parent


def _is_plain_with(node: Node) -> bool:
    header = text_of(node).partition("\n")[0]
    return node.type == "with_statement" and not re.search("suppress|[rR]aises", header)


def _returns(node: Node) -> Iterator[str]:
    if node.type in ("return_statement", "return_expression"):
        yield "return"
    elif node.type not in _FUNCTIONS:
        for child in node.named_children:
            if child.type.endswith(("statement", "block", "clause", "return_expression")):
                yield from _returns(child)
