"""A suppression that the model writes cannot hide an invention.

The checker never sees it. On the line that it covers it still excuses what real code suppresses:
mismatched types, private members, members being added and members of the global object.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.gate.ghost.blame import Insertion
from ai_lsp.gate.suppressions import Suppression, added_suppressions, without
from ai_lsp.languages.checking import built_in_for
from ai_lsp.languages.evidence import ASSIGNMENT


@dataclass(frozen=True)
class Unsuppressed:
    """An insertion with its own suppressions blanked out, and the lines that they covered."""

    insertion: Insertion
    lines: frozenset[int] = frozenset()
    global_types: tuple[str, ...] = ()

    @classmethod
    def of(cls, insertion: Insertion, path: Path) -> Self:
        checking = built_in_for(path)
        if not checking or not (known := checking.suppressions):
            return cls(insertion)
        text, lines = insertion.text, set[int]()
        if any(clue in text[insertion.first_line_start : insertion.end] for clue in known.clues):
            written = _written_by(insertion, path)
            text = without(written, text)
            lines = {each.place.line + (each.form == "below") for each in written}
        return cls(replace(insertion, text=text), frozenset(lines), known.global_types)

    def excuses(self, error: Finding) -> bool:
        if error.is_syntax or error.place.line not in self.lines:
            return False
        if error.kind is Kind.MISSING_MEMBER:
            is_added = ASSIGNMENT.match(self.insertion.text, error.place.end) is not None
            return (
                is_added or error.name.startswith("_") or error.owner.startswith(self.global_types)
            )
        is_unknown_keyword = error.kind is Kind.BAD_ARGUMENT and error.name
        return not (error.is_unknown_name or is_unknown_keyword)


def _written_by(insertion: Insertion, path: Path) -> list[Suppression]:
    return [
        each
        for each in added_suppressions([Difference(FileChange(path, None, insertion.text))])
        if insertion.start < each.place.end <= insertion.end and each.form != "decorator"
    ]
