"""Follows findings through an edit, so that an old error that moved is not taken for a new one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ai_lsp.domain.findings import Finding


@dataclass(frozen=True)
class Shift:
    """The old text from `start` to `end` became `length` characters."""

    start: int
    end: int
    length: int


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
    moved = 0
    for shift in shifts:
        if offset < shift.start:
            break
        if offset < shift.end:
            return range(shift.start + moved, shift.start + moved + shift.length)
        moved += shift.length - (shift.end - shift.start)
    return range(offset + moved, offset + moved + 1)
