"""Trees from tree-sitter, and the one place where its bytes meet string offsets."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from tree_sitter import Language, Node, Parser


class Grammar(NamedTuple):
    """A grammar's package, and the function in it that gives the grammar."""

    module: str
    function: str = "language"


@cache
def load(grammar: Grammar) -> Language:
    return Language(getattr(import_module(grammar.module), grammar.function)())


class Tree:
    """A parsed text. Its nodes count the bytes of `source`; its methods use offsets in `text`."""

    def __init__(self, text: str, grammar: Grammar) -> None:
        self.text = text
        self.source = text.encode(errors="replace")
        self.root = Parser(load(grammar)).parse(self.source).root_node
        # Callers mostly move forwards, so each conversion starts from the last one.
        self._last_offset = self._last_byte = 0

    def byte(self, offset: int) -> int:
        if offset < self._last_offset:
            self._last_offset = self._last_byte = 0
        self._last_byte += len(self.text[self._last_offset : offset].encode(errors="replace"))
        self._last_offset = offset
        return self._last_byte

    def offset(self, byte: int) -> int:
        if byte < self._last_byte:
            self._last_offset = self._last_byte = 0
        self._last_offset += len(self.source[self._last_byte : byte].decode(errors="ignore"))
        self._last_byte = byte
        return self._last_offset

    def span(self, node: Node) -> tuple[int, int]:
        return self.offset(node.start_byte), self.offset(node.end_byte)

    def node_at(self, offset: int) -> Node | None:
        """The smallest node that holds the character at `offset`."""
        byte = self.byte(offset)
        return self.root.descendant_for_byte_range(byte, byte + 1)

    def path_to(self, offset: int) -> list[Node]:
        """The nodes that hold the character at `offset`, the root first."""
        path, leaf = [self.root], self.node_at(offset)
        # Node.parent searches from the root each time, which is quadratic in deep trees.
        while leaf and path[-1] != leaf and (child := path[-1].child_with_descendant(leaf)):
            path.append(child)
        return path

    def errors(self) -> Iterator[tuple[int, int]]:
        """The span of each outermost syntax error, in order. What is missing has an empty one."""
        pending = [self.root] if self.root.has_error else []
        while pending:
            node = pending.pop()
            faulty = [] if node.is_error else [child for child in node.children if child.has_error]
            if faulty:
                pending += reversed(faulty)
            else:
                yield self.span(node)


def text_of(node: Node | None) -> str:
    """A node's text. In unfinished code any node may be absent."""
    return node.text.decode(errors="replace") if node and node.text else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def one_line_of(node: Node | None) -> str:
    return " ".join(text_of(node).split())
