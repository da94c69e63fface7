"""All of a workspace's servers: those on the real files, and those on the temporary copy.

Their number and their memory are bounded at all times. Where a bound is reached, the server that
was used longest ago ends, and is started again when it is next needed.
"""

import asyncio
import contextlib
import functools
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Mapping
from pathlib import Path
from typing import Any

import psutil

from ai_lsp.domain.errors import CheckerError
from ai_lsp.lsp.disk import Disk
from ai_lsp.lsp.install import Installer
from ai_lsp.lsp.lock import Priority, PriorityLock
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.supervisor import Supervisor
from ai_lsp.lsp.temp_workspace import TempWorkspace
from ai_lsp.settings.schema import Settings
from ai_lsp.system.scratch import Scratch

IDLE_SECONDS = 600
_WATCH_SECONDS = 1.0
_ROOM_PAUSE_SECONDS = 0.02
_REMEMBERED_STATES = 24
_QUESTIONS_ON_COPY = 64


class ServerPool:
    """Shared by trials that overlap. Its chores outlive a cancelled trial."""

    def __init__(self, root: Path, disk: Disk, installer: Installer, settings: Settings) -> None:
        self.disk = disk
        self.disk_revision = 0
        self._root, self._installer, self._settings = root, installer, settings
        self._real = PathMapper(root)
        self._copy: TempWorkspace | None = None
        self._scratch: Scratch | None = None
        self._copy_lock = PriorityLock(_QUESTIONS_ON_COPY)
        self._copy_is_for: object = None
        self._copy_is_outdated = False
        self._supervisors: dict[tuple[Hashable, bool], Supervisor] = {}
        self._admitted: set[Supervisor] = set()  # Those that count towards `max_checkers`.
        self._admission = asyncio.Lock()
        self._answers: OrderedDict[Hashable, dict[Hashable, Any]] = OrderedDict()
        self._chore: asyncio.Task[None] | None = None
        self._watchdog: asyncio.Task[None] | None = None
        self._is_closed = False

    async def refresh(self, *, urgent: bool) -> None:
        """Learns what changed on disk. It comes before each trial."""
        if not (urgent and self.disk.was_just_swept):
            await self._do(lambda: self._sweep(urgent))

    def answers_about(self, state: Hashable) -> dict[Hashable, Any]:
        """A store for what the servers said about one state of the workspace's sources."""
        answers = self._answers[state] = self._answers.pop(state, {})
        if len(self._answers) > _REMEMBERED_STATES:
            self._answers.popitem(last=False)
        return answers

    @contextlib.asynccontextmanager
    async def copy_with(
        self, files: Mapping[Path, str | None], owner: object, priority: Priority
    ) -> AsyncIterator[TempWorkspace]:
        """Keeps the copy for `owner`, as the disk is but with these files written or deleted."""
        async with self._copy_lock.hold(owner, priority):
            self._refuse_if_closed()
            if self._copy_is_for is not owner or not self._copy:
                await self._do(lambda: self._update_copy(files, owner))
            assert self._copy
            yield self._copy

    def supervisor(self, server: Server, copy: TempWorkspace | None) -> Supervisor:
        self._refuse_if_closed()
        key = (server.process, copy is not None)
        if key not in self._supervisors:
            self._supervisors[key] = Supervisor(
                copy or self._real, self._installer, self._settings.checker_timeout, self._admit
            )
        for path in self._supervisors[key].add(server):
            self.disk.watch(path)
        return self._supervisors[key]

    async def close(self) -> None:
        self._is_closed = True
        if self._watchdog:
            self._watchdog.cancel()
            await asyncio.wait([self._watchdog])
        await self._finish_chore()
        await asyncio.gather(*(each.close() for each in self._supervisors.values()))
        await self._drop_copy()
        if self._scratch:
            self._scratch.remove()

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise CheckerError("The checkers were shut down.")

    async def _admit(self, newcomer: Supervisor) -> None:
        """Waits until one more server may run."""
        async with self._admission:
            self._admitted = {each for each in self._admitted - {newcomer} if not each.has_failed}
            while len(self._admitted) >= self._settings.max_checkers:
                if not await self._end_longest_unused():
                    await asyncio.sleep(_ROOM_PAUSE_SECONDS)
            self._refuse_if_closed()
            self._admitted.add(newcomer)
        if not self._watchdog or self._watchdog.done():
            self._watchdog = asyncio.create_task(self._watch())

    async def _end_longest_unused(self) -> bool:
        """False if every server is busy."""
        idle = [each for each in self._admitted if each.is_idle]
        if idle:
            await self._end(min(idle, key=lambda each: each.lock.last_used))
        return bool(idle)

    async def _end(self, supervisor: Supervisor) -> None:
        self._admitted.discard(supervisor)
        await asyncio.shield(supervisor.close())

    async def _watch(self) -> None:
        """Ends the servers that are idle for long, and keeps the others' memory within bounds."""
        measured_at = 0.0
        while self._admitted:
            await asyncio.sleep(_WATCH_SECONDS)
            for each in list(self._admitted):
                if each.is_idle and time.monotonic() - each.lock.last_used > IDLE_SECONDS:
                    await self._end(each)
            if any(not it.is_idle or it.lock.last_used > measured_at for it in self._admitted):
                measured_at = time.monotonic()
                await self._bound_memory()

    async def _bound_memory(self) -> None:
        limit = self._settings.checker_memory
        while connections := [each.connection for each in self._admitted if each.connection]:
            sizes = await asyncio.to_thread(lambda: [_megabytes(it.pid) for it in connections])
            if sum(sizes) <= limit:
                return
            if not await self._end_longest_unused():
                largest = connections[sizes.index(max(sizes))]
                largest.fail(
                    f"{largest.name} was ended because the checkers used more than {limit} MB "
                    "(the setting `checker_memory`)."
                )

    async def _sweep(self, urgent: bool) -> None:
        scan = functools.partial(self.disk.scan, urgent=urgent)
        result = scan() if self.disk.is_small else await asyncio.to_thread(scan)
        known = self.disk.walked
        if not (changes := self.disk.changes_in(result)):
            return
        self.disk_revision += 1
        changed = {path for path, _ in changes}
        # The copy's links to installed packages are made once.
        if any(changed & supervisor.dependencies for supervisor in self._supervisors.values()):
            self._copy_is_outdated = True
        # A state names only the files that are walked.
        if any(map(self.disk.is_watched, changed - known.keys())):
            self._answers.clear()
        for supervisor in self._supervisors.values():
            if supervisor.view is self._real:
                supervisor.notice(changes)

    async def _update_copy(self, files: Mapping[Path, str | None], owner: object) -> None:
        if self._copy_is_for is owner and self._copy:
            return
        if self._copy_is_outdated:
            await self._drop_copy()
        self._copy_is_for = None
        contents = {
            path: version
            # `files` comes first too, since on Windows the first spelling of a key stays.
            for path, version in {**files, **self.disk.walked, **files}.items()
            if version is not None
        }
        try:
            self._scratch = self._scratch or Scratch("ai-lsp-copy-")
            copy = self._copy = self._copy or TempWorkspace(self._root, self._scratch.path / "copy")
            changes = await asyncio.to_thread(copy.update, contents)
        except OSError as error:
            await self._drop_copy()
            raise CheckerError(f"Cannot try new or deleted files in a copy: {error}.") from error
        self._copy_is_for = owner
        for supervisor in self._supervisors.values():
            if supervisor.view is copy:
                supervisor.notice(changes)

    async def _drop_copy(self) -> None:
        copy, self._copy, self._copy_is_outdated = self._copy, None, False
        for key in [key for key, each in self._supervisors.items() if each.view is copy]:
            await self._end(self._supervisors.pop(key))
        if copy:
            copy.remove()

    async def _do(self, chore: Callable[[], Coroutine[Any, Any, None]]) -> None:
        await self._finish_chore()
        self._chore = asyncio.create_task(chore())
        await asyncio.shield(self._chore)

    async def _finish_chore(self) -> None:
        while self._chore and not self._chore.done():
            await asyncio.wait([self._chore])


def _megabytes(pid: int) -> float:
    """The memory of a process and its descendants."""
    try:
        process = psutil.Process(pid)
        tree = [process, *process.children(recursive=True)]
        return sum(each.memory_info().rss for each in tree) / 2**20
    except psutil.Error:  # One of them has just ended.
        return 0
