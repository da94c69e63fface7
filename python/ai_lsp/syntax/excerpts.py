"""Shortening a long definition to the part that shapes its end, so that parsing it stays cheap.

Only whole runs of sibling statements are left out. The headers around the end, and all that lies
near it, are kept.
"""

import re
from dataclasses import dataclass
from typing import Self

from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.lexing import open_at_end
from ai_lsp.syntax.sections import STATEMENT_START

_HEAD = 1_000
_TAIL = 5_000
_SHORTEST_GAP = 1_000
_STRIDE = 997  # A prime, so as not to fall in step with repetitive code.
_LONGEST = 32_000
# Any other line with less indentation is most likely part of a string.
_BLOCK_EDGE = (
    r"(?:[)\]}]|(?:async|def|class|if|elif|else|for|while|try|except|finally|with|case)\b)"
)
_STATEMENT = re.compile(rf"\n([ \t]*){STATEMENT_START}")


@dataclass(frozen=True)
class Excerpt:
    """The stretches of `source` that are kept, in order."""

    source: str
    stretches: tuple[range, ...]

    @classmethod
    def of(cls, source: str, start: int, syntax: Syntax) -> Self:
        """An excerpt of `source[start:]`, which begins at the top level."""
        kept: list[range] = []
        position, tail = start + _HEAD, source.rfind("\n", 0, -_TAIL)
        while position < tail and sum(map(len, kept)) + position - start < _LONGEST:
            lines = _one_line_per_indent(source, position, min(position + _STRIDE, tail))
            if gap := next(filter(None, (_gap_from(each, tail, syntax) for each in lines)), None):
                kept.append(range(start, gap.start))
                start = position = gap.stop
            else:
                position += _STRIDE
        kept.append(range(max(start, len(source) - _LONGEST), len(source)))
        return cls(source, tuple(kept))

    def text_before(self, offset: int) -> str:
        return "".join(self.source[each.start : min(each.stop, offset)] for each in self.stretches)

    def source_offset(self, offset: int) -> int:
        for stretch in self.stretches:
            if offset < len(stretch):
                return stretch[offset]
            offset -= len(stretch)
        return len(self.source)


def _one_line_per_indent(source: str, start: int, end: int) -> list[re.Match[str]]:
    """The first statement at each depth, the shallowest first."""
    first: dict[int, re.Match[str]] = {}
    for line in _STATEMENT.finditer(source, start, source.rfind("\n", 0, end)):
        first.setdefault(len(line[1]), line)
    return [first[width] for width in sorted(first)]


def _gap_from(line: re.Match[str], limit: int, syntax: Syntax) -> range | None:
    """The statements from `line` to the last of its block before `limit`, if they are many.

    Indentation proposes the gap. The lexer must agree that the same things are open at its ends.
    """
    source, first, width = line.string, line.start() + 1, len(line[1])
    if width:
        block_end = re.compile(rf"\n[ \t]{{0,{width - 1}}}+(?![ \t]){_BLOCK_EDGE}")
        found = block_end.search(source, first, limit)
        limit = found.start() if found else limit
    sibling = re.compile(rf"(?s:.*)\n(?=[ \t]{{{width}}}{STATEMENT_START})")
    for _ in range(2):
        last = sibling.match(source, first, limit)
        if not last or last.end() - first < _SHORTEST_GAP:
            return None
        outer = open_at_end(source, syntax.lexicon, first)
        inner = open_at_end(source, syntax.lexicon, last.end())
        if inner == outer:
            return range(first, last.end())
        if inner[: len(outer)] != outer:
            return None
        limit = inner[len(outer)].offset  # That line was within a string or a bracket.
    return None
