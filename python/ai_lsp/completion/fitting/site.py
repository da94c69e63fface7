"""The code around the cursor, read once for all the readings of a reply.

Only an excerpt is kept, so fitting costs about the same in a file of any size. Offsets count
from the excerpt's start.
"""

import re
from dataclasses import replace
from functools import cached_property, lru_cache

from ai_lsp.completion.fitting.lines import Line, is_text, read_lines, width_of
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.lexicon import Lexicon
from ai_lsp.syntax.lexing import Stack, closers, open_at_end

_NEARBY = 4_000
_FARTHEST = 40_000
_CLOSERS = re.compile(r"\s*[)\]}](?:[\s)\]}]|\(\))*[;,:]?\s*")
_DEFINITION = re.compile(r"^(?!else|elif|except|finally)[A-Za-z@]", re.MULTILINE)


class Site:
    def __init__(self, context: CompletionContext) -> None:
        self.context = context
        self.language = context.language
        self.syntax = syntax_for(context.language)
        self.lexicon = self.syntax.lexicon
        self.prefix = context.prefix
        self.suffix = context.suffix
        self.is_prose = self.syntax.is_prose
        self.has_indented_blocks = self.syntax.has_indented_blocks
        start = _definition_start(context.above, self.lexicon)
        self.parsable = start is not None
        self._start = _line_start(context.above, _NEARBY) if start is None else start
        self.head = context.above[self._start :] + context.prefix
        self.cursor = len(self.head)
        self.line_start = self.cursor - len(context.prefix)
        self.open_at_line = self._open_at(self.line_start)
        self.open = self.lines("")[0].after
        self.in_text = is_text(self.open)
        self.kept_by_suffix = self.lines(self.suffix)[0].kept

    def lines(self, text: str) -> list[Line]:
        """The lines that `text` makes at the cursor. The first includes the prefix."""
        return list(read_lines(self.head + text, self.lexicon, self.line_start, self.open_at_line))

    def open_after(self, text: str) -> Stack:
        return self.lines(text)[-1].after

    def opened_by(self, text: str) -> Stack:
        """What `text` itself leaves open, apart from a comment that ends with its line."""
        return tuple(o for o in self.open_after(text) if o.offset >= self.cursor and o.closer)

    def until(self, text: str, line: Line) -> str:
        """The part of `text` above one of its lines."""
        return text[: max(0, line.start - self.cursor)].rstrip()

    def mentions(self, text: str) -> bool:
        return text in self.context.above or text in self.context.below

    def indent_at(self, offset: int) -> int:
        """The indentation of the line that holds an offset before the cursor."""
        if offset >= self.line_start:
            return width_of(self.prefix)
        above = self.context.above
        start = above.rfind("\n", 0, self._start + offset) + 1
        return width_of(above[start : self._start + offset])

    @cached_property
    def has_room_for_block(self) -> bool:
        """Whether only closers follow the cursor, and their statement does not go on below."""
        if not (self.syntax.grammar and self.open and _CLOSERS.fullmatch(self.suffix)):
            return False
        goes_on = self.following is not None and self.following.indent > width_of(self.prefix)
        return not self.in_text and self.open[-1].offset >= self.line_start and not goes_on

    @cached_property
    def above(self) -> list[Line]:
        """The nearest lines above that are not blank."""
        source = self.head[: self.line_start]
        start = _line_start(source, _NEARBY)
        lines = read_lines(source, self.lexicon, start, self._open_at(start))
        return [line for line in lines if not line.blank]

    @cached_property
    def previous(self) -> Line | None:
        return next((line for line in reversed(self.above) if line.code), None)

    @cached_property
    def following(self) -> Line | None:
        return next((line for line in self.below if line.code), None)

    @property
    def below(self) -> list[Line]:
        """The nearest lines below that are not blank."""
        return self._below[0]

    @property
    def tail(self) -> str:
        """The text below, with closers in place of what is too far away to matter."""
        return self._below[1]

    @cached_property
    def _below(self) -> tuple[list[Line], str]:
        source = self.head + self.suffix + self.context.below[:_FARTHEST]
        start = self.cursor + len(self.suffix)
        lines: list[Line] = []
        for line in read_lines(source, self.lexicon, self.line_start, self.open_at_line):
            if line.start <= start or line.blank:
                continue
            if line.start > start + _NEARBY and self._starts_afresh(line):
                code = [each for each in (*lines, line) if each.code and not each.in_text]
                level = min((each.indent for each in code if each.code[0] != "#"), default=0)
                around = tuple(o for o in self.open_at_line if self.indent_at(o.offset) < level)
                return lines, source[start : line.start] + closers(around)
            lines.append(line)
        return lines, source[start:]

    def _starts_afresh(self, line: Line) -> bool:
        if line.before and line.before[-1].offset >= self.line_start:
            return False
        return bool(line.code) and not line.in_text and not line.starts_with_closer

    def _open_at(self, offset: int) -> Stack:
        stack = open_at_end(self.context.above, self.lexicon, self._start + offset)
        return tuple(replace(opening, offset=opening.offset - self._start) for opening in stack)


@lru_cache(maxsize=1)
def site_of(context: CompletionContext) -> Site:
    """One request asks about the same cursor many times."""
    return Site(context)


def _line_start(text: str, distance: int) -> int:
    return text.rfind("\n", 0, max(0, len(text) - distance)) + 1


def _definition_start(above: str, lexicon: Lexicon) -> int | None:
    """The nearest place above from which a grammar can read on, unless that is too far."""
    farthest = _line_start(above, _FARTHEST)
    end = len(above)
    for start in reversed([match.start() for match in _DEFINITION.finditer(above, farthest)]):
        if start <= end:
            stack = open_at_end(above, lexicon, start)
            if not stack:
                return start
            end = stack[0].offset
    return None if farthest else 0
