"""A workspace's checkers, and the one way to ask them: a trial."""

import contextlib
import copy
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.edits import Overlay
from ai_lsp.domain.progress import Progress, no_progress
from ai_lsp.languages import servers as table
from ai_lsp.lsp.disk import Disk
from ai_lsp.lsp.install import Installer
from ai_lsp.lsp.lock import Turns
from ai_lsp.lsp.pool import ServerPool
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.snapshot import Snapshot
from ai_lsp.lsp.trial import Trial
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import saved
from ai_lsp.system.programs import Programs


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
        trusted: bool = True,
    ) -> None:
        """Unless `trusted`, the workspace is read, but none of it is run, by us or by a server."""
        if not trusted:
            # Pyright runs the project's interpreter, and a user's own server may run anything.
            settings = replace(settings, python_checker="ty", languages={})
        self._programs = Programs(untrusted=None if trusted else root)
        self.root, self.settings = root, settings
        self._buffers = buffers
        self._installer = Installer(may_install, progress, self._programs)
        self._last_buffers: dict[Path, str] = {}
        self._buffer_revision = 0
        self._begin({})

    def under(self, configuration: Overlay) -> "Checkers":
        """Separate checkers, to be closed, for which these files of settings have these texts."""
        other = copy.copy(self)
        other._begin({path: text for path, text in configuration.items() if text != saved(path)})
        return other

    def covers(self, path: Path) -> bool:
        return table.covers(path, self.settings)

    @contextlib.asynccontextmanager
    async def trial(
        self, overlay: Mapping[Path, str | None], *, urgent: bool = False
    ) -> AsyncIterator[Trial]:
        """The workspace with `overlay` on top, where None deletes. Trials must not be nested."""
        async with self._turns.take(urgent=urgent):
            await self._fleet.refresh(urgent=urgent)
            if (buffers := dict(self._buffers())) != self._last_buffers:
                self._last_buffers = buffers
                self._buffer_revision += 1
            revision = self._fleet.disk_revision + self._buffer_revision
            files = ProjectFiles(self.root, self.settings, self._programs, self._assumed)
            snapshot = Snapshot(overlay, buffers, self._fleet, files)
            try:
                yield Trial(snapshot, revision, self._fleet.disk.listing)
            finally:
                snapshot.is_over = True

    async def close(self) -> None:
        await self._fleet.close()

    def _begin(self, assumed: Overlay) -> None:
        self._assumed, self._turns = assumed, Turns()
        disk = Disk(self.root, lambda path: table.matters(path, self.settings))
        self._fleet = ServerPool(self.root, disk, self._installer, self.settings.checker_timeout)
