"""One editor window: what the server keeps for it, and how that follows the editor's events."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.server.background import Background
from ai_lsp.server.documents import Documents, path_of
from ai_lsp.server.downloads import Downloads
from ai_lsp.server.ghost_text import GhostText
from ai_lsp.server.status import StatusBar
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.system.folders import data_folder


class Editor:
    def __init__(self, server: LanguageServer, flags: Mapping[str, object]) -> None:
        self.server = server
        self.background = Background()
        self.documents = Documents()
        self.workspaces = Workspaces(self.documents, flags, self._warn)
        self.status = StatusBar(server, lambda: self.workspaces.model.description)
        self.downloads = Downloads(server, self.status)
        self.ghost_text = GhostText(
            server, self.documents, self.workspaces, self.downloads, self.status
        )
        self._active = ("", types.Position(0, 0))
        self._warming: asyncio.Task[None] | None = None

    def configure(self, options: object) -> None:
        workspace = self.server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        self.workspaces.folders = [path.resolve() for uri in uris if (path := path_of(uri))]
        for outdated in self.workspaces.configure(options):
            self.background.start(outdated.close())

    def prepare(self, *, download_requested: bool = False) -> None:
        """Fetches what the settings need, then readies the active document."""

        async def fetch_then_warm() -> None:
            settings = self.workspaces.settings
            if settings.enabled or download_requested:
                await self.downloads.fetch_missing(settings, requested=download_requested)
            self.activate(*self._active)

        self.background.start(fetch_then_warm())

    def open(self, item: types.TextDocumentItem) -> None:
        folders = self.workspaces.folders
        document = self.documents.open(item, folders[0] if folders else _scratch_folder())
        self._follow(item.uri)
        # Some clients never say which document is active.
        uri, position = self._active
        if uri == item.uri or not self.documents.get(uri):
            self.activate(item.uri, position if uri == item.uri else document.position(0))

    def change(self, uri: str, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        self.documents.change(uri, changes)
        self._follow(uri)

    def close_document(self, uri: str) -> None:
        if document := self.documents.get(uri):
            self.workspaces.buffer_changed(document.path, None)
        self.documents.close(uri)

    def activate(self, uri: str, position: types.Position) -> None:
        self._active = (uri, position)
        document = self.documents.get(uri)
        if self._warming:
            self._warming.cancel()
        if self.ghost_text.show_readiness(document) and document:
            self._warming = self.background.start(self.ghost_text.warm(document, position))

    async def close(self) -> None:
        await self.background.close()
        await self.workspaces.close()

    def _follow(self, uri: str) -> None:
        if (document := self.documents.get(uri)) and uri.startswith("file:"):
            self.workspaces.buffer_changed(document.path, document.text)

    def _warn(self, message: str) -> None:
        self.server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))


def _scratch_folder() -> Path:
    """An empty project for untitled documents, when no folder is open."""
    folder = data_folder() / "untitled"
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()
