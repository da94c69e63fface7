"""The difference between two texts, by lines, and which findings are new across it.

Line ends alone are no difference. An old error that only moved is not a new one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.domain.positions import LINE_END, Lines

# Beyond this, very common lines anchor no match: the time would grow with their number squared.
_MAX_EXACT_LINES = 2_000


@dataclass(frozen=True)
class Hunk:
    """The `old` lines became the `new` ones. Lines start at 0."""

    old: range
    new: range


@dataclass(frozen=True)
class Shift:
    """The old text from `start` to `end` became `length` characters."""

    start: int
    end: int
    length: int


class Difference:
    def __init__(self, change: FileChange) -> None:
        self.change = change
        self.before, self.after = Lines(change.before or ""), Lines(change.after or "")

    @cached_property
    def hunks(self) -> list[Hunk]:
        old, new = LINE_END.split(self.before.text), LINE_END.split(self.after.text)
        head = common_prefix_length(old, new)
        tail = common_prefix_length(old[head:][::-1], new[head:][::-1])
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


def common_prefix_length(old: Sequence[str], new: Sequence[str]) -> int:
    """How many lines, or characters, the two begin with alike."""
    unequal = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(unequal, min(len(old), len(new)))


def introduced(
    before: Iterable[Finding], after: Iterable[Finding], shifts: Sequence[Shift]
) -> list[Finding]:
    """The findings of one file that are new. `shifts` are in order and do not overlap.

    An old finding accounts for one with its code and message at its shifted start, or, if its
    start was rewritten, anywhere in the replacement.
    """
    expected: defaultdict[tuple[str, str], list[range]] = defaultdict(list)
    for finding in before:
        expected[finding.code, finding.message].append(_shifted(finding.place.start, shifts))
    new = []
    for finding in after:
        places = expected[finding.code, finding.message]
        matches = [place for place in places if finding.place.start in place]
        if matches:
            places.remove(min(matches, key=len))
        else:
            new.append(finding)
    return new


def _shifted(offset: int, shifts: Sequence[Shift]) -> range:
    """Where an old offset may lie in the new text."""
    moved = 0
    for shift in shifts:
        if offset < shift.start:
            break
        if offset < shift.end:
            return range(shift.start + moved, shift.start + moved + shift.length)
        moved += shift.length - (shift.end - shift.start)
    return range(offset + moved, offset + moved + 1)
