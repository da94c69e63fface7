"""A suppression that the model writes cannot hide an invention.

The checker never sees it. On the line that it covers it still excuses what real code suppresses:
mismatched types, private members, members being added and members of the global object.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.gate.ghost.blame import Insertion
from ai_lsp.gate.guards.suppressions import added_suppressions


@dataclass(frozen=True)
class Unsuppressed:
    """An insertion with its own suppressions blanked out, and the lines that they covered."""

    insertion: Insertion
    lines: frozenset[int] = frozenset()

    @classmethod
    def of(cls, insertion: Insertion, path: Path) -> Self:
        text, lines = insertion.text, set()
        for place in _written_by(insertion, path):
            text = text[: place.start] + "_" * (place.end - place.start) + text[place.end :]
            lines.add(place.line if insertion.language == "python" else place.line + 1)
        return cls(replace(insertion, text=text), frozenset(lines))

    def excuses(self, error: Finding) -> bool:
        if error.is_syntax or error.place.line not in self.lines:
            return False
        if _UNKNOWN_NAME.fullmatch(error.code):
            return False
        if not _UNKNOWN_MEMBER.fullmatch(error.code):
            return True
        is_added = _ASSIGNMENT.match(self.insertion.text, error.place.end)
        return bool(is_added or _UNDECLARED_BY_HABIT.search(error.message))


_IN_COMMENT = re.compile(r"(?:#|//|/\*).*(?:ignore|pyright|@ts-)")
_UNKNOWN_NAME = re.compile(
    "unresolved-reference|import-not-found|unknown-argument|reportUndefinedVariable"
    "|reportMissingImports|2304|2552|2570|18004|2307"
)
_UNKNOWN_MEMBER = re.compile(
    "missing-(attribute|module-member)|reportAttributeAccessIssue|2339|2551|2305|2614|2724"
)
_ASSIGNMENT = re.compile(r"\s*=(?![=>])")
_UNDECLARED_BY_HABIT = re.compile(r"""[`'"]_\w+[`'"]|type '(Window|Navigator|typeof globalThis)""")


def _written_by(insertion: Insertion, path: Path) -> list[Place]:
    if not _IN_COMMENT.search(insertion.text, insertion.first_line_start, insertion.end):
        return []
    everything = added_suppressions([Difference(FileChange(path, None, insertion.text))])
    return [
        place
        for place, directive in everything
        if insertion.start < place.end <= insertion.end and "no_type_check" not in directive
    ]
