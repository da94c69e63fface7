"""A sound parse of text that stops in the middle of a statement.

Left to itself, tree-sitter often turns the whole enclosing definition into one error. So the text
is given an ending first. Where none fits, it is cut back to an earlier place in the same scope.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tree_sitter import Node

from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.closing import line_start, margin_at
from ai_lsp.syntax.excerpts import Excerpt
from ai_lsp.syntax.lexing import Kind, Stack, closers, open_at_end
from ai_lsp.syntax.tree import Tree

_MOST_ATTEMPTS = 8
_PLACEHOLDER = "x"
_FIRST_BRANCH = re.compile(r"\s\?\s[^:;]*$")
_ENDS_A_VALUE = re.compile(r"[\w)\]}\"'`]")


@dataclass(frozen=True)
class CursorTree:
    """`path` leads from the root to the node at the cursor, which stands at byte `cursor`."""

    path: list[Node]
    cursor: int
    tree: Tree
    excerpt: Excerpt

    def line_start(self, node: Node) -> int:
        """The offset, in the whole file, of the line on which `node` starts."""
        offset = self.excerpt.source_offset(self.tree.offset(node.start_byte))
        return line_start(self.excerpt.source, offset)


def parse_to_cursor(before: str, start: int, syntax: Syntax) -> CursorTree | None:
    """Parses `before[start:]`, which begins at the top level. None without a grammar."""
    excerpt = Excerpt.of(before, start, syntax)
    best, least_damage = None, 0
    for head, ending in islice(_readings(excerpt, syntax), _MOST_ATTEMPTS):
        tree = syntax.parse(head + ending)
        if tree is None:
            return None
        damage = _bytes_in_errors(tree.root)
        if best is None or damage < least_damage:
            path = tree.path_to(len(head) - 1)
            best, least_damage = CursorTree(path, tree.byte(len(head)), tree, excerpt), damage
        if not damage:
            break
    return best


def _readings(excerpt: Excerpt, syntax: Syntax) -> Iterator[tuple[str, str]]:
    """Texts whose last character stands for the cursor, with endings, the most faithful first."""
    source = excerpt.source
    for attempt, cut in enumerate(dict.fromkeys(_cuts(source, syntax))):
        head = _with_placeholder(excerpt.text_before(cut), syntax)
        stack = open_at_end(source, syntax.lexicon, cut)
        endings = [_ending(source, stack, depth) for depth in reversed(range(len(stack)))]
        yield head, "".join(endings)
        if attempt:
            continue
        # The cursor may be in a header that needs a body, or a statement that needs its end.
        openers = [] if syntax.has_indented_blocks else [each.opener for each in reversed(stack)]
        block = openers.index("{") if "{" in openers else len(endings)
        for filler in syntax.statement_endings:
            yield head, "".join([*endings[:block], filler, *endings[block:]])


def _ending(source: str, stack: Stack, depth: int) -> str:
    """One closer, and the second branch of a `? :` whose first branch it ends."""
    offset = stack[depth].offset
    outer = stack[depth - 1].offset if depth else 0
    lead = source[max(outer, offset - 200, 0) : offset].rpartition("\n")[2]
    return closers(stack[depth : depth + 1]) + (" : x" if _FIRST_BRANCH.search(lead) else "")


def _cuts(before: str, syntax: Syntax) -> Iterator[int]:
    """The places at which to end the text, the nearest to the cursor first."""
    stack = open_at_end(before, syntax.lexicon)
    # A comment belongs to no block, so the placeholder takes its place.
    yield stack[-1].offset if stack and not stack[-1].closer else len(before)
    yield _code_start(before, len(before))
    for opening in reversed(stack[-_MOST_ATTEMPTS:]):
        if opening.kind is Kind.BRACKET:
            yield opening.offset + len(opening.opener)
        yield _code_start(before, opening.offset)
    yield _code_start(before, max(before.rfind("\n"), 0))


def _code_start(text: str, offset: int) -> int:
    """Where the indentation of the line at `offset` ends."""
    return line_start(text, offset) + len(margin_at(text, offset))


def _with_placeholder(head: str, syntax: Syntax) -> str:
    if gap := syntax.gap_before_statement(head):
        return head + gap + _PLACEHOLDER
    return head if _ENDS_A_VALUE.match(head[-1:]) else head + _PLACEHOLDER


def _bytes_in_errors(root: Node) -> int:
    total, pending = 0, [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            total += max(node.end_byte - node.start_byte, 1)
        elif node.has_error:
            pending += node.children
    return total
