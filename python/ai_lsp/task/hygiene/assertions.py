"""Finds the assertions that a change removes, alters or puts out of reach."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from ai_lsp.domain.edits import FileChange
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
_LAYOUT = re.compile(r"""[\s;,"'`()]""")


def lost_assertions(change: FileChange) -> list[str]:
    """An assertion may be formatted anew, and may move, but not behind a branch or a return."""
    language = language_of(change.old_path)
    old = list(_assertions(change.before or "", language))
    kept = Counter(identity for identity, _ in _assertions(change.after or "", language))
    lost = Counter(identity for identity, _ in old) - kept
    return list(dict.fromkeys(text for identity, text in old if identity in lost))


def _assertions(text: str, language: str) -> Iterator[tuple[tuple[str, ...], str]]:
    tree = parse(text, language)
    for node in descendants(tree.root_node) if tree else ():
        if node.type in _STATEMENTS and _ASSERTION.match(source := _text(node)):
            source = source.partition("\n")[0] if node.type == "with_statement" else source
            yield (_LAYOUT.sub("", source), *_obstacles(node)), source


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
