"""Which errors are a suggestion's own. Being unfinished is none. Nothing here does I/O."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ai_lsp.changes.difference import Shift, introduced
from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.domain.findings import Awaits, Finding, Kind, Severity
from ai_lsp.domain.positions import indent_of
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.closing import close, line_end, line_start
from ai_lsp.syntax.lexing import Stack, open_at_end


@dataclass(frozen=True)
class Insertion:
    """The file with a suggestion from `start` to `end`, closed so that it parses.

    Up to `seam`, where the closing begins, `text` is the file as the user would have it.
    """

    text: str
    language: str
    start: int
    end: int
    replaces: int
    seam: int | None

    @classmethod
    def of(cls, context: CompletionContext, suggestion: Suggestion, ending: str = "") -> Self:
        start, end = context.offset, context.offset + len(suggestion.text)
        closed = close(suggestion.applied_to(context), end, syntax_for(context.language), ending)
        return cls(closed.text, context.language, start, end, suggestion.replaces, closed.seam)

    @property
    def shift(self) -> Shift:
        return Shift(self.start, self.start + self.replaces, self.end - self.start)

    @property
    def left_open(self) -> Stack:
        return open_at_end(self.text, syntax_for(self.language).lexicon, self.end)

    @property
    def first_line_start(self) -> int:
        return line_start(self.text, self.start)

    @property
    def last_line_end(self) -> int:
        return line_end(self.text, self.end)

    @property
    def next_line_end(self) -> int:
        """Where the next line that is not blank ends."""
        found = _NEXT_LINE.match(self.text, self.last_line_end)
        return found.end() if found else len(self.text)


@dataclass(frozen=True)
class Blame:
    """Errors that are `own` whatever was there before, and those that are own only `if_new`."""

    own: list[Finding]
    if_new: list[Finding]

    def given(self, baseline: Sequence[Finding], insertion: Insertion) -> list[Finding]:
        new = introduced(baseline, self.if_new, [insertion.shift])
        return sorted(self.own + new, key=lambda error: error.place.start)


def blame(findings: Sequence[Finding], insertion: Insertion) -> Blame:
    """Sorts the findings in `insertion.text`, and drops those that cannot be its fault."""
    result = Blame([], [])
    for error in findings:
        if error.severity is not Severity.ERROR:
            continue
        if (
            _is_syntax_suspect(error, insertion)
            if error.is_syntax
            else _is_suspect(error, insertion)
        ):
            (result.own if _cannot_be_old(error, insertion) else result.if_new).append(error)
    return result


_AWAITS_LINES = (Awaits.LINES, Awaits.CLAUSE)
_NEXT_LINE = re.compile(r"\s*\S.*")


def _is_syntax_suspect(error: Finding, insertion: Insertion) -> bool:
    start, end = error.place.start, error.place.end
    # What a parser says once it has met our closing is about our guess.
    if insertion.seam is not None and (start >= insertion.seam or end > insertion.seam):
        return False
    if error.awaits is Awaits.CLAUSE and start < insertion.end:
        header, *later = insertion.text[line_start(insertion.text, start) : insertion.end].split(
            "\n"
        )
        return any(line.strip() and indent_of(line) <= indent_of(header) for line in later)
    if error.awaits is Awaits.COLON and start > insertion.last_line_end and insertion.left_open:
        return False
    ends_line = start >= len(insertion.text[: insertion.last_line_end].rstrip())
    is_outside = ends_line or start < insertion.first_line_start
    return error.awaits not in _AWAITS_LINES or not is_outside


def _is_suspect(error: Finding, insertion: Insertion) -> bool:
    start, end = error.place.start, error.place.end
    ends_inside = insertion.start < end <= insertion.end
    is_on_its_lines = insertion.first_line_start <= start and end <= insertion.last_line_end
    if (
        not (ends_inside or (is_on_its_lines and insertion.seam is None))
        or error.awaits in _AWAITS_LINES
    ):
        return False
    # A comprehension's variable is used before the code that binds it is written.
    may_bind_later = syntax_for(insertion.language).may_bind_later
    if error.kind is Kind.UNDEFINED_NAME and may_bind_later(
        insertion.text, start, end, insertion.end
    ):
        return False
    return not (error.awaits is Awaits.REST_OF_BRACKET and _stops_inside(error, insertion))


def _stops_inside(error: Finding, insertion: Insertion) -> bool:
    """Whether the suggestion ends within a call, literal or body that belongs to the error."""
    text = insertion.text
    if error.place.start >= insertion.end and text.startswith((")", "}"), error.place.start):
        return True  # Go marks the closer.
    # An element is blamed by its name, which follows the opening `<`.
    owned = range(
        error.place.start - text.endswith("<", 0, error.place.start),
        line_end(text, error.place.end),
    )
    return any(opening.offset in owned for opening in insertion.left_open)


def _cannot_be_old(error: Finding, insertion: Insertion) -> bool:
    start, end = error.place.start, error.place.end
    if error.is_syntax:
        # The gap at the cursor is an error already, which must not excuse one that fills it badly.
        return max(start, end - 1) >= insertion.start and start <= insertion.next_line_end
    return start >= insertion.first_line_start and insertion.start < end <= insertion.end
