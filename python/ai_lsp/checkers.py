"""A workspace's checkers, and the one way to ask them: a trial."""

import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.edits import Overlay
from ai_lsp.domain.notebooks import is_notebook
from ai_lsp.domain.progress import Progress, no_progress
from ai_lsp.languages import checking
from ai_lsp.languages.registry import note_text
from ai_lsp.lsp.disk import Disk
from ai_lsp.lsp.install import Installer
from ai_lsp.lsp.lock import Priority
from ai_lsp.lsp.pool import ServerPool
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.snapshot import Snapshot
from ai_lsp.lsp.trial import Trial
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import saved
from ai_lsp.system.programs import Programs


class Checkers:
    """Starts each project's server on first need. Paths are absolute."""

    def __init__(
        self,
        root: Path,
        settings: Settings,
        *,
        buffers: Callable[[], Mapping[Path, str]] = dict,
        may_install: Callable[[], bool] = lambda: True,
        progress: Progress = no_progress,
        trusted: bool = True,
        is_for_task: bool = False,
        underlay: Overlay | None = None,
    ) -> None:
        """Unless `trusted`, the workspace is read, but none of it is run, by us or by a server.

        Every trial sees the `underlay` in place of the disk, beneath its own overlay.
        """
        if not trusted:
            # Pyright runs the project's interpreter, and a user's own server may run anything.
            settings = replace(settings, python_checker="ty", languages={})
        self.root, self.settings = root, settings
        self._programs = Programs(None if trusted else root, is_for_task)
        self._buffers = buffers
        self._underlay = {
            path: text
            for path, text in (underlay or {}).items()
            if checking.is_read(path, settings)
        }
        self._settings_underlay = {
            path: text
            for path, text in self._underlay.items()
            if checking.is_data(path) or not self.covers(path)
        }
        self._last_buffers: dict[Path, str] = {}
        self._buffer_revision = 0
        disk = Disk(root, lambda path: checking.is_read(path, settings))
        installer = Installer(may_install, progress, self._programs)
        self._pool = ServerPool(root, disk, installer, settings)

    def covers(self, path: Path) -> bool:
        return checking.covers(path, self.settings) and not self.why_unavailable(path)

    def why_unavailable(self, path: Path) -> str:
        """What keeps the checker of the file's language from running, if it has one."""
        return checking.why_unavailable(path, self.settings, self._programs)

    @property
    def revision(self) -> int:
        """A number that changes whenever a file was seen to, on disk or in a buffer."""
        return self._pool.disk_revision + self._buffer_revision

    async def refresh(self, *, urgent: bool = False) -> int:
        """Looks at the disk and the buffers, and returns the revision."""
        await self._pool.refresh(urgent=urgent)
        buffers = {path: text for path, text in self._buffers().items() if not is_notebook(path)}
        if buffers != self._last_buffers:
            self._last_buffers = buffers
            self._buffer_revision += 1
        return self.revision

    @contextlib.asynccontextmanager
    async def trial(
        self,
        overlay: Overlay,
        *,
        urgent: bool = False,
        background: bool = False,
        fresh: bool = True,
        settings_files: Overlay | None = None,
        own_checkers: bool = False,
    ) -> AsyncIterator[Trial]:
        """The workspace with `overlay` on top, where None deletes.

        `settings_files` are the texts that the checkers' own settings are to have. Unless
        `fresh`, it goes by the last look at the disk. `own_checkers` is for a finished change.
        """
        for path, text in overlay.items():
            note_text(path, text)
        if fresh:
            await self.refresh(urgent=urgent)
        overlay = {**self._underlay, **overlay}
        settings_files = {**self._settings_underlay, **(settings_files or {})}
        assumed = {path: text for path, text in settings_files.items() if text != saved(path)}
        files = ProjectFiles(
            self.root, self.settings, self._programs, assumed, uses_own_checkers=own_checkers
        )
        snapshot = Snapshot(overlay, self._last_buffers, self._pool, files, checking.server_for)
        priority = Priority.NORMAL
        if urgent or background:
            priority = Priority.URGENT if urgent else Priority.BACKGROUND
        try:
            yield Trial(snapshot, priority, self.covers)
        finally:
            snapshot.is_over = True

    async def close(self) -> None:
        await self._pool.close()
