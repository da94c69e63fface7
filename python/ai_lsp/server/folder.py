"""The services of one workspace folder."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.gate.gate import Gate
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.settings.consent import downloads_allowed
from ai_lsp.settings.schema import Settings


class Folder:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        buffers: Callable[[], Mapping[Path, str]],
        *,
        trusted: bool,
    ) -> None:
        self._root, self._buffers = root, buffers
        self.checkers = Checkers(
            root,
            settings,
            buffers=buffers,
            may_install=lambda: bool(downloads_allowed()),
            trusted=trusted,
        )
        self.index: WorkspaceIndex | None = None

    @cached_property
    def gate(self) -> Gate:
        return Gate(self.checkers)

    def start_index(self) -> None:
        self.index = WorkspaceIndex(self._root, self.checkers.settings)
        for path, text in self._buffers().items():
            if path.is_relative_to(self._root):
                self.index.update(path, text)
        self.index.start()

    async def close(self) -> None:
        if self.index:
            await self.index.close()
        await self.checkers.close()
