"""The verdicts that hooks, MCP and commands give in other processes, read from their journals."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pygls.lsp.server import LanguageServer

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.phrases import listed
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.journal import Entry, Journal
from ai_lsp.server.status import StatusBar
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.system.workspace import find_root

if TYPE_CHECKING:
    from ai_lsp.server.reviews import Review

# One `stat` a folder is cheaper than a watcher's thread, and works on network drives too.
_POLL_SECONDS = 0.4


@dataclass(frozen=True)
class Recent:
    """A verdict and its workspace. `is_waiting` is for a HOLD that nobody has approved."""

    root: Path
    entry: Entry
    is_waiting: bool


class VerdictFeed:
    def __init__(
        self,
        server: LanguageServer,
        workspaces: Workspaces,
        status: StatusBar,
        changed: Callable[[], None],
    ) -> None:
        self._server, self._workspaces = server, workspaces
        self._status, self._changed = status, changed
        self._journals: dict[Path, Journal] = {}
        self._folders: list[Path] = []
        self._asked_about: set[str] = set()

    def recent(self) -> list[Recent]:
        """The newest first."""
        found = [each for root, log in self._current().items() for each in _with_states(root, log)]
        return sorted(found, key=lambda each: -each.entry.time)

    def review(self, root: Path, change_id: str) -> "Review":
        """The latest hold or approval of a change, with its text."""
        from ai_lsp.server.reviews import held_review

        for each in self.recent():
            entry = each.entry
            if (each.root, entry.id) == (root, change_id) and entry.is_reviewable:
                files = self._journals[root].edits.files(change_id)
                exclude = self._workspaces.settings_of(root).exclude
                return held_review(root, entry, files, exclude, is_waiting=each.is_waiting)
        raise InputError("That change is no longer among the held ones.")

    def approve(self, root: Path, change_id: str) -> None:
        if self.review(root, change_id).action != "approve":
            raise InputError("That change no longer waits for approval.")
        Approvals(root).grant(change_id)
        self._asked_about.discard(change_id)
        self._status.show_agent_hold(None)
        self._changed()

    async def watch(self) -> None:
        for journal in self._current().values():
            journal.edits.remove_expired()
        stamps, seen = self._stamps(), {each.entry for each in self.recent()}
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if (now := self._stamps()) != stamps:
                stamps, recent = now, self.recent()
                self._announce([each for each in recent if each.entry not in seen])
                seen = {each.entry for each in recent}

    def _announce(self, new: list[Recent]) -> None:
        for entry in (each.entry for each in new[:1]):
            faults = [f"{it.path}:{it.line}: {it.message}" for it in entry.places[:1]]
            reason = "\n".join([f"{entry.caller}: {entry.reason}", *faults])
            self._status.show_agent_hold(reason if entry.status is Status.HOLD else None)
        for each in new:
            if each.is_waiting and each.entry.needs_approval:
                self._ask_for_person(each.root, each.entry)
        self._changed()

    def _ask_for_person(self, root: Path, entry: Entry) -> None:
        """Raises one notification for a change, however often the agent repeats it."""
        if entry.id in self._asked_about:
            return
        self._asked_about.add(entry.id)
        files = f" in {listed(entry.files)}" if entry.files else ""
        message = f"AI LSP held a change{files} for {entry.caller}. {entry.reason}"
        edit = {"root": str(root), "id": entry.id}
        self._server.protocol.notify("aiLsp/personNeeded", {"message": message, "edit": edit})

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


def _with_states(root: Path, journal: Journal) -> Iterator[Recent]:
    approved = Approvals(root).granted()
    for entry in journal.entries():
        # An approval that has been spent still answers the holds that came before it.
        if entry.is_approved:
            approved.add(entry.id)
        is_held = entry.status is Status.HOLD and bool(entry.id)
        yield Recent(root, entry, is_held and entry.id not in approved)
