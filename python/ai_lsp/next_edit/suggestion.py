"""An edit that should follow a change."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Self

from ai_lsp.changes.difference import common_prefix_length
from ai_lsp.domain.edits import FileChange, TextEdit, edited
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.domain.positions import LINE_END, Lines, line_ending

_PIECE = re.compile(r"[\w$]+|\s+|.")


class Source(StrEnum):
    """Where a suggestion comes from, the surest first."""

    CONSEQUENCE = "a rename, a move or a signature"
    CARRIED = "your own repair"
    REPEATED = "a change made twice"
    QUICK_FIX = "the checker's quick fix"
    MODEL = "the model"


@dataclass(frozen=True, eq=False)
class Suggestion:
    """Edits to one file that belong together. They hold for `text` and no other."""

    path: Path
    text: str
    edits: tuple[TextEdit, ...]
    reason: str
    source: Source
    target: Finding | None = None  # The error that it must remove.
    # Known once it has passed. A repair mends an error, or completes a change with others that do.
    mends: tuple[Finding, ...] = ()
    is_repair: bool = False

    @classmethod
    def of(
        cls,
        path: Path,
        text: str,
        edits: Iterable[TextEdit],
        reason: str,
        source: Source,
        target: Finding | None = None,
    ) -> Self:
        """Gives the edits the file's line ends, and leaves out the tokens that stay."""
        smallest = {_smallest(edit, text) for edit in edits}
        changing = sorted(it for it in smallest if text[it.start : it.end] != it.text)
        return cls(path, text, tuple(changing), reason, source, target)

    @cached_property
    def id(self) -> str:
        """The same whenever these edits are suggested for this text."""
        return str(hash((self.path, self.text, self.edits)))

    @cached_property
    def places(self) -> list[Place]:
        lines = Lines(self.text)
        return [Place.at(self.path, lines, edit.start, edit.end) for edit in self.edits]

    @property
    def result(self) -> str:
        return edited(self.text, self.edits)

    def distance(self, offset: int) -> int:
        return min(max(edit.start - offset, offset - edit.end, 0) for edit in self.edits)

    def excludes(self, other: "Suggestion") -> bool:
        """Whether only one of the two can be taken."""
        if self.target and self.target == other.target:
            return True
        pairs = ((one, another) for one in self.edits for another in other.edits)
        return self.path == other.path and any(_collide(*pair) for pair in pairs)


def changes_of(suggestions: Sequence[Suggestion]) -> list[FileChange]:
    """Each file before and after all of its suggestions."""
    edits: dict[tuple[Path, str], list[TextEdit]] = {}
    for each in suggestions:
        edits.setdefault((each.path, each.text), []).extend(each.edits)
    return [FileChange(path, text, edited(text, own)) for (path, text), own in edits.items()]


def _collide(one: TextEdit, other: TextEdit) -> bool:
    if one.start != other.start:
        return one.start < other.end and other.start < one.end
    are_new_lines = all(it.start == it.end and it.text.endswith("\n") for it in (one, other))
    return one == other or not are_new_lines


def _smallest(edit: TextEdit, text: str) -> TextEdit:
    old = _PIECE.findall(text[edit.start : edit.end])
    new = _PIECE.findall(LINE_END.sub(line_ending(text), edit.text))
    head = common_prefix_length(old, new)
    tail = common_prefix_length(old[head:][::-1], new[head:][::-1])
    start = edit.start + len("".join(old[:head]))
    length = len("".join(old[head : len(old) - tail]))
    return TextEdit(start, start + length, "".join(new[head : len(new) - tail]))
