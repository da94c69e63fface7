"""The texts that one trial sees, and the servers that are made to see the same."""

import asyncio
from collections.abc import AsyncIterator, Callable, Hashable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property
from pathlib import Path

from ai_lsp.domain.edits import Overlay
from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.lsp import disk
from ai_lsp.lsp.lock import Priority
from ai_lsp.lsp.names import is_nameable, require_nameable
from ai_lsp.lsp.pool import ServerPool
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import NewFiles, Server
from ai_lsp.lsp.session import Session
from ai_lsp.system.platforms import exists_in_other_case
from ai_lsp.system.walk import Listing

ServerFinder = Callable[[Path, ProjectFiles], Server]


class Snapshot:
    def __init__(
        self,
        overlay: Overlay,
        buffers: Mapping[Path, str],
        pool: ServerPool,
        files: ProjectFiles,
        find_server: ServerFinder,
    ) -> None:
        self.files, self.pool = files, pool
        files.sources = pool.disk.listing.files
        self.disk_revision = pool.disk_revision
        self.is_over = False
        self._overlay, self._find_server = dict(overlay), find_server
        self._texts: dict[Path, str | None] = {**buffers, **overlay}
        # On macOS and Windows, only a copy can show `Cart.ts` where the disk has `cart.ts`.
        self._respelt = {p: text for p, text in overlay.items() if text and exists_in_other_case(p)}
        # What servers must be told, since the disk says otherwise.
        self.unsaved: Mapping[Path, str | None] = {
            path: text
            for path, text in self._texts.items()
            if is_nameable(path) and (text is None or text != disk.readable_text(path))
        }
        self._states: dict[Hashable, asyncio.Future[Hashable]] = {}

    @property
    def listing(self) -> Listing:
        return self.pool.disk.listing

    def text(self, path: Path) -> str | None:
        if path not in self._texts:
            self._texts[path] = self.pool.disk.read(path)
        return self._texts[path]

    def readable_text(self, path: Path) -> str | None:
        try:
            return self.text(path)
        except InputError:
            return None

    def peek(self, path: Path) -> str:
        """The file's text, or none. It is safe in any thread, and does not follow the file."""
        return (self.unsaved[path] if path in self.unsaved else disk.readable_text(path)) or ""

    def server(self, path: Path) -> Server:
        return self.files.once(self._find_server, path)

    def preamble(self, path: Path) -> str:
        try:
            return self.server(path).preamble(path)
        except CheckerError:  # Another project's fault, which its own questions report.
            return ""

    async def state(self, server: Server) -> Hashable:
        """A value that is the same whenever all that the server reads is, saved or not."""
        if server.process not in self._states:
            work = asyncio.to_thread(self._hash_of_inputs, server)
            self._states[server.process] = asyncio.ensure_future(work)
        return await asyncio.shield(self._states[server.process])

    @asynccontextmanager
    async def session(
        self, path: Path, priority: Priority, *, is_long: bool
    ) -> AsyncIterator[Session]:
        """The file's server, ready and holding this trial's texts, for one question.

        A long question has the server to itself, since it opens and closes many files.
        """
        self._refuse_if_over()
        require_nameable(path)
        server = self.server(path)
        priority = max(priority, Priority.LONG) if is_long else priority
        async with AsyncExitStack() as locks:
            copy = None
            if self._needs_copy(server, path):
                holding = self.pool.copy_with(self._files_of_copy, self, priority)
                copy = await locks.enter_async_context(holding)
            else:
                self.pool.disk.include(server.project.root)
            supervisor = self.pool.supervisor(server, copy)
            owner = object() if is_long else self
            await locks.enter_async_context(supervisor.lock.hold(owner, priority))
            supervisor.expect([path, *(it for it, text in self.unsaved.items() if text)])
            session = await supervisor.session(server)
            self._refuse_if_over()
            await session.make_ready(server, path, self, self.files)
            yield session

    def _hash_of_inputs(self, server: Server) -> Hashable:
        def is_input(path: Path) -> bool:
            return (
                server.reads(path) or path.suffix in (".json", ".toml") or server.is_setting(path)
            )

        hashes = self.pool.disk.content_hashes(is_input)
        for path, text in {**self.unsaved, **self.files.assumed}.items():
            if text is None:
                hashes.pop(path, None)
            elif is_input(path):
                hashes[path] = hash(text)
        return server.process, hash(frozenset([*hashes.items(), *map(str, self._respelt)]))

    @cached_property
    def _created_or_deleted(self) -> Overlay:
        return {
            path: text
            for path, text in self.unsaved.items()
            if path in self._overlay and (text is None) == path.exists()
        }

    @cached_property
    def _files_of_copy(self) -> Overlay:
        homeless = {path: text for path, text in self.unsaved.items() if not path.exists()}
        return {**homeless, **self._created_or_deleted, **self._respelt, **self.files.assumed}

    def _needs_copy(self, server: Server, path: Path) -> bool:
        """Whether only real files can show the server this trial's workspace."""
        root = server.project.root
        if server.writes_in_project or self._respelt:
            return True
        if not (self.files.names(root) or root.is_dir()):
            return True
        if self.files.assumed and server.settings_files:
            return True
        moved = [text for file, text in self._created_or_deleted.items() if server.reads(file)]
        if None in moved and server.deleted_text is None:
            return True
        if not moved or server.new_files is NewFiles.IMPORTED:
            return False
        is_alone = [file for file in self._overlay if server.reads(file)] == [path]
        return not is_alone or server.needs_its_place(self.readable_text(path) or "")

    def _refuse_if_over(self) -> None:
        """When one of several concurrent questions fails, the others outlive their trial."""
        if self.is_over:
            raise CheckerError("The trial is over.")
