"""A syntax tree in string offsets that goes down to single tokens, also in comments and strings."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache

from tree_sitter import Node

from ai_lsp.syntax.base import Syntax

WORD = re.compile(r"[\w$]+")
TOKEN = re.compile(r"[\w$]+|\S")


class Part:
    """A node of the grammar, or a token of text that the grammar does not divide."""

    def __init__(
        self, source: str, span: tuple[int, int], parent: "Part | None", node: Node | None = None
    ) -> None:
        self.source, self.parent, self.node = source, parent, node
        self.start, self.end = span
        self.type = node.type if node else "token"
        self._surplus: list[int] = parent._surplus if parent else _continuation_bytes(source)

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @cached_property
    def bare(self) -> str:
        """The text without its layout, for comparing."""
        return "".join(self.text.split())

    @property
    def is_named(self) -> bool:
        """Whether it is more than a keyword or punctuation."""
        return self.node.is_named if self.node else bool(WORD.match(self.text))

    @property
    def is_comment(self) -> bool:
        return self.type.endswith("comment")

    @cached_property
    def children(self) -> list["Part"]:
        if self.node and self.node.child_count and self.type != "string_content":
            return [Part(self.source, self._span(node), self, node) for node in self.node.children]
        tokens = [token.span() for token in TOKEN.finditer(self.source, self.start, self.end)]
        is_operator = self.node and not self.node.is_named
        if len(tokens) < 2 or is_operator:
            return []
        return [Part(self.source, span, self) for span in tokens]

    @property
    def items(self) -> list["Part"]:
        """The named children other than comments, such as a list's arguments."""
        return [child for child in self.children if child.is_named and not child.is_comment]

    def field(self, *names: str) -> "Part | None":
        """The child in the first of these fields that the node has."""
        nodes = (self.node.child_by_field_name(name) for name in names) if self.node else ()
        wanted = next(filter(None, nodes), None)
        return next((child for child in self.children if wanted and child.node == wanted), None)

    def ancestors(self) -> Iterator["Part"]:
        part = self
        while part.parent:
            yield (part := part.parent)

    def descendants(self, containing: str = "") -> Iterator["Part"]:
        """Itself and all below it that have this text in them, each before its children."""
        pending = [self]
        while pending:
            part = pending.pop()
            if self.source.find(containing, part.start, part.end) >= 0:
                yield part
                pending += reversed(part.children)

    def at(self, offset: int) -> "Part":
        """The smallest part that holds the character at `offset`."""
        part = self
        while inner := next((it for it in part.children if it.start <= offset < it.end), None):
            part = inner
        return part

    def _span(self, node: Node) -> tuple[int, int]:
        start, end = node.byte_range
        return start - bisect_left(self._surplus, start), end - bisect_left(self._surplus, end)


@lru_cache(maxsize=64)
def parts_of(text: str, syntax: Syntax) -> Part:
    """The whole text, which threads may share. Without a grammar, its children are its tokens."""
    tree = syntax.parse_all(text)
    return Part(text, (0, len(text)), None, tree.root if tree else None)


def _continuation_bytes(text: str) -> list[int]:
    """Where the text in UTF-8 has a byte that begins no character."""
    content = b"" if text.isascii() else text.encode(errors="replace")
    return [found.start() for found in re.finditer(rb"[\x80-\xbf]", content)]
