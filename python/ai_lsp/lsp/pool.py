"""All of a workspace's servers: those on the real files, and those on the shadow copy."""

import asyncio
import functools
from collections.abc import Callable, Coroutine, Mapping
from pathlib import Path
from typing import Any

from ai_lsp.domain.errors import CheckerError
from ai_lsp.lsp.disk import Disk
from ai_lsp.lsp.install import Installer
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.supervisor import Supervisor
from ai_lsp.lsp.temp_workspace import TempWorkspace

_MAX_SERVERS = 12

_Key = tuple[type[Server], str, Path, bool]


class ServerPool:
    """Used by one trial at a time. Its chores outlive a cancelled trial, and the next one waits."""

    def __init__(self, root: Path, disk: Disk, installer: Installer, timeout: float) -> None:
        self.disk = disk
        self.disk_revision = 0
        self._root, self._installer, self._timeout = root, installer, timeout
        self._real = PathMapper(root)
        self._shadow: TempWorkspace | None = None
        self._supervisors: dict[_Key, Supervisor] = {}  # The longest unused comes first.
        self._chore: asyncio.Task[None] | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self._is_closed = False

    async def refresh(self, *, urgent: bool) -> None:
        """Before each trial: learns what changed on disk."""
        await self._finish_chore()
        idle = [key for key, supervisor in self._supervisors.items() if not supervisor.is_starting]
        for key in idle[:-_MAX_SERVERS]:
            self._retire(key)
        if not (urgent and self.disk.was_just_swept):
            await self._do(lambda: self._sweep(urgent))

    async def cast_shadow(self, files: Mapping[Path, str | None]) -> None:
        """Makes the shadow copy the disk, with these files created or deleted."""
        await self._do(lambda: self._update_shadow(files))

    def supervisor(self, server: Server, *, in_shadow: bool) -> Supervisor:
        if self._is_closed:
            raise CheckerError(f"{server.title} was shut down.")
        key = (type(server), server.project.checker, server.project.root, in_shadow)
        if key in self._supervisors and self._supervisors[key].server != server:
            self._retire(key)
        if (supervisor := self._supervisors.pop(key, None)) is None:
            view = self._shadow if in_shadow and self._shadow else self._real
            supervisor = Supervisor(server, view, self._installer, self._timeout)
            for path in supervisor.dependencies:
                self.disk.watch(path)
        self._supervisors[key] = supervisor
        return supervisor

    async def close(self) -> None:
        self._is_closed = True
        for key in list(self._supervisors):
            self._retire(key)
        await asyncio.gather(*self._closing, self._finish_chore())
        self._drop_shadow()

    async def _sweep(self, urgent: bool) -> None:
        sweep = functools.partial(self.disk.sweep, urgent=urgent)
        changes = sweep() if self.disk.is_small else await asyncio.to_thread(sweep)
        if not changes:
            return
        self.disk_revision += 1
        changed = {path for path, _ in changes}
        # The copy's links to installed packages are made once.
        if any(changed & supervisor.dependencies for supervisor in self._supervisors.values()):
            self._drop_shadow()
        for supervisor in self._supervisors.values():
            if supervisor.view is self._real:
                supervisor.notice(changes)

    async def _update_shadow(self, files: Mapping[Path, str | None]) -> None:
        contents = {
            path: version
            for path, version in {**self.disk.walked, **files}.items()
            if version is not None
        }
        try:
            shadow = self._shadow = self._shadow or TempWorkspace(self._root)
            changes = await asyncio.to_thread(shadow.update, contents)
        except OSError as error:
            self._drop_shadow()
            raise CheckerError(f"Cannot try new or deleted files in a copy: {error}.") from error
        for supervisor in self._supervisors.values():
            if supervisor.view is shadow:
                supervisor.notice(changes)

    def _drop_shadow(self) -> None:
        for key, supervisor in list(self._supervisors.items()):
            if supervisor.view is self._shadow:
                self._retire(key)
        if self._shadow:
            self._shadow.remove()
            self._shadow = None

    def _retire(self, key: _Key) -> None:
        task = asyncio.create_task(self._supervisors.pop(key).close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)

    async def _do(self, chore: Callable[[], Coroutine[Any, Any, None]]) -> None:
        await self._finish_chore()
        self._chore = asyncio.create_task(chore())
        await asyncio.shield(self._chore)

    async def _finish_chore(self) -> None:
        while self._chore and not self._chore.done():
            await asyncio.wait([self._chore])
