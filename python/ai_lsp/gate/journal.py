"""A workspace's recent verdicts, for the editor to show and for a person to approve."""

import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.held_edits import HeldEdits, changed_lines
from ai_lsp.gate.report import Report
from ai_lsp.gate.state import Row, StateFile
from ai_lsp.system.workspace import display_path

_MAX_ENTRIES = 100
_MAX_LISTED = 20
_MAX_MESSAGE = 300

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mention:
    """A finding or a debt. `path` is relative to the workspace; lines and columns start at 1."""

    path: str
    line: int
    column: int
    message: str
    cell: int = 0  # In a notebook, where `line` is within it.

    @property
    def label(self) -> str:
        return f"cell {self.cell}:" * bool(self.cell) + str(self.line)


@dataclass(frozen=True)
class Entry:
    """One verdict. The fields with defaults are missing in a journal of version 0.1.0."""

    id: str
    time: float
    caller: str
    status: Status
    reason: str
    files: tuple[str, ...]
    places: tuple[Mention, ...]
    needs_approval: bool = False
    is_approved: bool = False
    changed_lines: str = ""

    @property
    def is_reviewable(self) -> bool:
        """Whether it is about a change that was held or let through."""
        return bool(self.id) and (self.status is Status.HOLD or self.is_approved)


class Journal:
    """`path` is replaced whole with each verdict, so watch its folder, which may not exist yet."""

    def __init__(self, root: Path) -> None:
        self._root, self._file = root, StateFile(root, "journal")
        self.path, self.edits = self._file.path, HeldEdits(root)

    def record(
        self, report: Report, caller: str, changes: Sequence[FileChange], exclude: Sequence[str]
    ) -> None:
        """Adds a verdict, and keeps the changes if they were held or let through.

        A journal that cannot be written costs no one their verdict.
        """
        approved = report.accepted if report.is_approved else ()
        places = tuple(
            Mention(
                display_path(finding.place.path, self._root),
                finding.place.shown_line,
                finding.place.column,
                finding.message[:_MAX_MESSAGE],
                finding.place.cell,
            )
            for finding in (*report.verdict.findings, *approved, *report.debts)[:_MAX_LISTED]
        )
        files = tuple(display_path(path, self._root) for path in report.paths[:_MAX_LISTED])
        entry = Entry(
            report.change_id,
            time.time(),
            caller,
            report.verdict.status,
            report.verdict.reason,
            files,
            places,
            report.needs_approval,
            report.is_approved,
            self._keep(report, changes, exclude),
        )
        try:
            with self._file.edit() as rows:
                rows[:] = [asdict(entry), *rows][:_MAX_ENTRIES]
        except AiLspError as error:
            _log.warning("%s", error)

    def entries(self) -> list[Entry]:
        """The newest first."""
        return [_entry(row) for row in self._file.read()]

    def held(self, change_id: str) -> Entry | None:
        """The latest HOLD of this change."""
        matches = (entry for entry in self.entries() if change_id and entry.id == change_id)
        return next((entry for entry in matches if entry.status is Status.HOLD), None)

    def _keep(self, report: Report, changes: Sequence[FileChange], exclude: Sequence[str]) -> str:
        """Keeps the texts that a person may want to see, and says how many lines they change."""
        kept = []
        if report.change_id and (report.verdict.held or report.is_approved):
            try:
                kept = self.edits.keep(report.change_id, changes, exclude)
            except OSError as error:
                _log.warning("The held edit was not kept: %s", error)
        self.edits.remove_expired()
        return changed_lines(kept)


def _entry(row: Row) -> Entry:
    places = tuple(Mention(**place) for place in row["places"])
    known = {field.name: row[field.name] for field in fields(Entry) if field.name in row}
    parsed: Row = {"status": Status(row["status"]), "files": tuple(row["files"]), "places": places}
    return Entry(**known | parsed)
