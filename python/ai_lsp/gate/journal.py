"""A workspace's recent verdicts, for the editor to show and for a person to approve."""

import logging
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.verdicts import Status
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


@dataclass(frozen=True)
class Entry:
    id: str
    time: float
    caller: str
    status: Status
    reason: str
    files: tuple[str, ...]
    places: tuple[Mention, ...]


class Journal:
    """`path` is replaced whole with each verdict, so watch its folder, which may not exist yet."""

    def __init__(self, root: Path) -> None:
        self._root, self._file = root, StateFile(root, "journal")
        self.path = self._file.path

    def record(self, report: Report, caller: str) -> None:
        """A journal that cannot be written costs no one their verdict."""
        places = tuple(
            Mention(
                display_path(finding.place.path, self._root),
                finding.place.line,
                finding.place.column,
                finding.message[:_MAX_MESSAGE],
            )
            for finding in (*report.verdict.findings, *report.debts)[:_MAX_LISTED]
        )
        files = tuple(display_path(path, self._root) for path in report.paths[:_MAX_LISTED])
        status, reason = report.verdict.status, report.verdict.reason
        entry = Entry(report.change_id, time.time(), caller, status, reason, files, places)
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


def _entry(row: Row) -> Entry:
    places = tuple(Mention(**place) for place in row["places"])
    status, files = Status(row["status"]), tuple(row["files"])
    return Entry(row["id"], row["time"], row["caller"], status, row["reason"], files, places)
