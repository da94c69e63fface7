"""The texts that one trial sees, and the servers that are made to see the same."""

import asyncio
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.languages import servers as table
from ai_lsp.lsp.names import is_nameable, require_nameable
from ai_lsp.lsp.pool import ServerPool
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import NewFiles, Server
from ai_lsp.lsp.session import Session
from ai_lsp.system.files import saved


class Snapshot:
    def __init__(
        self,
        overlay: Mapping[Path, str | None],
        buffers: Mapping[Path, str],
        fleet: ServerPool,
        files: ProjectFiles,
    ) -> None:
        self.unsaved: Mapping[Path, str | None] = {**buffers, **overlay}
        self.files = files
        self.is_over = False
        self._overlay, self._buffers, self._fleet = dict(overlay), buffers, fleet
        self._texts = dict(self.unsaved)
        self._mirrored: set[Session] = set()
        self._shadow_lock = asyncio.Lock()
        self._has_shadow = False

    def text(self, path: Path) -> str | None:
        if path not in self._texts:
            self._texts[path] = self._fleet.disk.read(path)
        return self._texts[path]

    def readable_text(self, path: Path) -> str | None:
        try:
            return self.text(path)
        except InputError:
            return None

    def version(self, path: Path) -> object:
        walked = None if path in self.unsaved else self._fleet.disk.walked.get(path)
        return walked or self.readable_text(path)

    @cached_property
    def is_plain(self) -> bool:
        """Whether the overlay only repeats what lies under it."""
        return (
            all(
                text == (self._buffers[path] if path in self._buffers else saved(path))
                for path, text in self._overlay.items()
            )
            and not self._created_or_deleted
        )

    async def session(self, path: Path, text: str) -> Session:
        """The file's server, holding this trial's texts."""
        self._refuse_if_over()
        require_nameable(path)
        server = self.files.once(table.server_for, path)
        if in_shadow := self._needs_shadow(server, path, text):
            await self._cast_shadow()
        else:
            self._fleet.disk.include(server.project.root)
        session = await self._fleet.supervisor(server, in_shadow=in_shadow).session()
        self._refuse_if_over()
        if session not in self._mirrored:
            wanted = filter(is_nameable, filter(server.reads, self.unsaved))
            session.mirror({file: self.unsaved[file] for file in wanted}, self.readable_text)
            self._mirrored.add(session)
        session.show(path, text)
        return session

    @cached_property
    def _created_or_deleted(self) -> dict[Path, str | None]:
        return {
            path: text
            for path, text in self._overlay.items()
            if (text is None) == path.exists() and is_nameable(path)
        }

    def _needs_shadow(self, server: Server, path: Path, text: str) -> bool:
        root = server.project.root
        if self.files.assumed or not (self.files.names(root) or root.is_dir()):
            return True
        moved = [text for file, text in self._created_or_deleted.items() if server.reads(file)]
        if None in moved or not moved or server.new_files is NewFiles.IMPORTED:
            return None in moved
        is_alone = [file for file in self._overlay if server.reads(file)] == [path]
        return not is_alone or server.needs_its_place(text)

    async def _cast_shadow(self) -> None:
        async with self._shadow_lock:
            self._refuse_if_over()
            if not self._has_shadow:
                homeless = {file: text for file, text in self.unsaved.items() if not file.exists()}
                files = {**homeless, **self._created_or_deleted, **self.files.assumed}
                await self._fleet.cast_shadow(files)
                self._has_shadow = True

    def _refuse_if_over(self) -> None:
        """When one of several concurrent questions fails, the others outlive their trial."""
        if self.is_over:
            raise CheckerError("The trial is over.")
