"""The smallest difference between two texts, by lines. Line ends alone are no difference."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from ai_lsp.changes.shifts import Shift
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Place
from ai_lsp.domain.positions import LINE_END, Lines

# Beyond this, very common lines anchor no match: the time would grow with their number squared.
_MAX_EXACT_LINES = 2_000


@dataclass(frozen=True)
class Hunk:
    """The `old` lines became the `new` ones. Lines start at 0."""

    old: range
    new: range


class Difference:
    def __init__(self, change: FileChange) -> None:
        self.change = change
        self.before, self.after = Lines(change.before or ""), Lines(change.after or "")

    @cached_property
    def hunks(self) -> list[Hunk]:
        old, new = LINE_END.split(self.before.text), LINE_END.split(self.after.text)
        head = _shared_length(old, new)
        tail = _shared_length(old[head:][::-1], new[head:][::-1])
        old, new = old[head : len(old) - tail], new[head : len(new) - tail]
        matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _MAX_EXACT_LINES)
        return [
            Hunk(range(head + old_start, head + old_end), range(head + start, head + end))
            for tag, old_start, old_end, start, end in matcher.get_opcodes()
            if tag != "equal"
        ]

    @cached_property
    def shifts(self) -> list[Shift]:
        shifts, old, new = list[Shift](), 0, 0
        for hunk in self.hunks:
            shifts += self._changed_line_ends(range(old, hunk.old.start), new)
            length = self.after.start(hunk.new.stop) - self.after.start(hunk.new.start)
            start, end = map(self.before.start, (hunk.old.start, hunk.old.stop))
            shifts.append(Shift(start, end, length))
            old, new = hunk.old.stop, hunk.new.stop
        return [*shifts, *self._changed_line_ends(range(old, len(self.before)), new)]

    def writes(self, place: Place) -> bool:
        """Whether this stretch of the new text has a written line, or lost one from its middle."""
        first, (last, _) = place.line - 1, self.after.position(max(place.start, place.end - 1))
        return any(first < hunk.new.stop and hunk.new.start <= last for hunk in self.hunks)

    def deletes(self, place: Place) -> bool:
        """Whether this line of the old text is gone, with nothing in its stead."""
        return any(place.line - 1 in hunk.old and not hunk.new for hunk in self.hunks)

    def _changed_line_ends(self, kept: range, new_start: int) -> Iterator[Shift]:
        if "\r" not in self.before.text and "\r" not in self.after.text:
            return
        for new, old in enumerate(kept, new_start):
            content = len(self.before.content(old))
            start, end = self.before.start(old) + content, self.before.start(old + 1)
            length = self.after.start(new + 1) - self.after.start(new) - content
            if length != end - start:
                yield Shift(start, end, length)


def _shared_length(old: list[str], new: list[str]) -> int:
    unequal = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unequal, min(len(old), len(new)))
