"""The verdicts that hooks, MCP and commands give in other processes, read from their journals."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.journal import Entry, Journal
from ai_lsp.server.status import StatusBar
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.system.workspace import find_root

# One `stat` a folder is cheaper than a watcher's thread, and works on network drives too.
_POLL_SECONDS = 0.4


class VerdictFeed:
    def __init__(self, workspaces: Workspaces, status: StatusBar, changed: Callable[[], None]):
        self._workspaces, self._status, self._changed = workspaces, status, changed
        self._journals: dict[Path, Journal] = {}
        self._folders: list[Path] = []

    def recent(self) -> list[tuple[Path, Entry]]:
        """Each verdict with its workspace, the newest first."""
        found = [(root, entry) for root, log in self._current().items() for entry in log.entries()]
        return sorted(found, key=lambda item: -item[1].time)

    def approve(self, root: Path, change_id: str) -> None:
        journal = self._current().get(root)
        if not (journal and journal.held(change_id)):
            raise InputError("That change is no longer among the held ones.")
        Approvals(root).grant(change_id)
        self._status.show_agent_hold(None)
        self._changed()

    async def watch(self) -> None:
        seen = self._stamps()
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if (stamps := self._stamps()) != seen:
                seen = stamps
                self._announce()

    def _announce(self) -> None:
        for _, entry in self.recent()[:1]:
            faults = [f"{it.path}:{it.line}: {it.message}" for it in entry.places[:1]]
            reason = "\n".join([f"{entry.caller}: {entry.reason}", *faults])
            self._status.show_agent_hold(reason if entry.status is Status.HOLD else None)
        self._changed()

    def _stamps(self) -> list[tuple[int, int]]:
        paths = [journal.path for journal in self._current().values()]
        stats = [path.stat() for path in paths if path.exists()]
        return [(stat.st_ino, stat.st_mtime_ns) for stat in stats]

    def _current(self) -> dict[Path, Journal]:
        if self._folders != self._workspaces.folders:
            self._folders = self._workspaces.folders
            # An agent works at the top of the repository, which may lie above the open folder.
            roots = {*self._folders, *map(find_root, self._folders)}
            self._journals = {root: Journal(root) for root in sorted(roots)}
        return self._journals
