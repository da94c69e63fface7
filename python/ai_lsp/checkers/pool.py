"""A workspace's checkers, and the one way to ask them: a trial."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path

from ai_lsp.checkers.disk import Disk
from ai_lsp.checkers.install import Installer
from ai_lsp.checkers.servers import table
from ai_lsp.checkers.servers.base import Server
from ai_lsp.checkers.supervisor import Supervisor
from ai_lsp.checkers.trial import Trial
from ai_lsp.checkers.turns import Turns
from ai_lsp.domain.progress import Progress, no_progress
from ai_lsp.settings.schema import Settings


class Checkers:
    """Starts one server per nearest project root, on first need. Paths are absolute."""

    def __init__(
        self,
        root: Path,
        settings: Settings,
        *,
        buffers: Callable[[], Mapping[Path, str]] = dict,
        may_install: Callable[[], bool] = lambda: True,
        progress: Progress = no_progress,
    ) -> None:
        self.root, self.settings = root, settings
        self._buffers = buffers
        self._installer = Installer(may_install, progress)
        self._turns = Turns()
        self._disk = Disk(root, self.covers)
        self._supervisors: dict[Server, Supervisor] = {}
        self._revision = 0
        self._last_buffers: dict[Path, str] = {}

    def covers(self, path: Path) -> bool:
        return table.covers(path, self.settings)

    @contextlib.asynccontextmanager
    async def trial(
        self, overlay: Mapping[Path, str | None], *, urgent: bool = False
    ) -> AsyncIterator[Trial]:
        """The workspace with `overlay` on top, where None deletes. Trials must not be nested."""
        async with self._turns.take(urgent=urgent):
            changes, buffers = self._disk.sweep(), dict(self._buffers())
            if changes or buffers != self._last_buffers:
                self._revision += 1
                self._last_buffers = buffers
            for supervisor in self._supervisors.values():
                if changes and supervisor.running:
                    supervisor.running.tell(changes)
            unsaved = {**buffers, **overlay}
            yield Trial(unsaved, self._revision, self._disk.listing.files, self._supervisor)

    async def close(self) -> None:
        await asyncio.gather(*(supervisor.close() for supervisor in self._supervisors.values()))

    def _supervisor(self, path: Path) -> Supervisor:
        server = table.server_for(path, self.root, self.settings)
        if server not in self._supervisors:
            timeout = self.settings.checker_timeout
            self._supervisors[server] = Supervisor(server, self._installer, timeout)
        return self._supervisors[server]
