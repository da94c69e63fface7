"""Objections that need no checker: secrets, unreadable code, and ways to silence the gate."""

from collections.abc import Sequence
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.findings import Finding, Place, Severity
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.guards.configuration import BrokenSettingsError, Configurations
from ai_lsp.gate.guards.suppressions import added_suppressions

__all__ = ["GUARD", "NEEDS_APPROVAL", "REASONS", "objections"]

# In the place of a checker's name.
GUARD = "ai-lsp"

REASONS = {
    "secret-file": "A secret file changes only when a person approves.",
    "suppression": "The change adds a suppression, which a person must approve.",
    "loosened-settings": "The change loosens the checks, which a person must approve.",
    "broken-settings": "The change breaks a file of settings.",
    "unreadable": "A changed file cannot be checked.",
}
NEEDS_APPROVAL = frozenset({"secret-file", "suppression", "loosened-settings"})


def objections(files: Sequence[tuple[Difference, FileKind]], root: Path) -> list[Finding]:
    found = []
    configurations = Configurations([difference.change for difference, _ in files], root)
    for difference, kind in files:
        change = difference.change
        whole = Place(change.path, 0, 0, 1, 1, "")
        if kind is FileKind.SECRET:
            found.append(_finding(whole, "secret-file", "This file holds secrets."))
        elif kind is FileKind.UNREADABLE:
            found.append(_finding(whole, "unreadable", change.unreadable))
        else:
            try:
                loosened = configurations.loosened(change)
                found += [_finding(whole, "loosened-settings", how) for how in loosened]
            except BrokenSettingsError as error:
                found.append(_finding(whole, "broken-settings", str(error)))
    checked = [difference for difference, kind in files if kind is FileKind.CHECKED]
    for place, directive in added_suppressions(checked):
        found.append(
            _finding(place, "suppression", f"`{directive}` hides errors from the checker.")
        )
    return found


def _finding(place: Place, code: str, message: str) -> Finding:
    return Finding(place, Severity.ERROR, GUARD, code, message)
