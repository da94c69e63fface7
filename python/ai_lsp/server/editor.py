"""One editor window: builds the server's parts for it, and keeps them in step with its events.

Parts that are slow to import are built when they are first used. No part knows this module.
"""

import asyncio
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.domain.notebooks import is_notebook
from ai_lsp.server.addresses import Addresses, path_of, untitled_path
from ai_lsp.server.background import Background
from ai_lsp.server.documents import Document, Documents
from ai_lsp.server.downloads import Downloads
from ai_lsp.server.notebooks import Notebooks
from ai_lsp.server.options import EditorOptions
from ai_lsp.server.status import ActiveFileStatus, StatusBar
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.system.closing import Closable
from ai_lsp.system.folders import data_folder
from ai_lsp.system.privacy import why_private

if TYPE_CHECKING:
    from ai_lsp.server.ghost_text import GhostText
    from ai_lsp.server.next_edits import NextEdits
    from ai_lsp.server.tasks import Tasks
    from ai_lsp.server.verdict_feed import VerdictFeed


class Editor:
    def __init__(self, server: LanguageServer, flags: Mapping[str, object]) -> None:
        self.server = server
        self.background = Background()
        self.documents = Documents()
        self.addresses = Addresses(self.documents)
        self.notebooks = Notebooks(self.documents)
        self.workspaces = Workspaces(self.documents, flags, self._warn)
        self.status = StatusBar(server, self.workspaces)
        self.downloads = Downloads(server, self.workspaces, self.status)
        self._active_file = ActiveFileStatus(
            self.workspaces, self.documents, self.status, self.background
        )
        self._active = ("", types.Position(0, 0))
        self._is_told_of_active = False
        self._warming: asyncio.Task[None] | None = None

    @cached_property
    def ghost_text(self) -> "GhostText":
        from ai_lsp.server.ghost_text import GhostText

        return GhostText(
            self.server,
            self.documents,
            self.workspaces,
            self.downloads,
            self.status,
            self._why_private_by_link,
        )

    @cached_property
    def next_edits(self) -> "NextEdits":
        from ai_lsp.server.next_edits import NextEdits

        def is_hidden(path: Path) -> bool:
            if is_notebook(path):  # Its edits are places in a script that the editor does not have.
                return True
            document = self.documents.at(path)
            return bool(document and self._why_private_by_link(document))

        return NextEdits(
            self.server,
            self.documents,
            self.addresses,
            self.workspaces,
            self.downloads,
            self.status,
            self.background,
            is_hidden,
        )

    @cached_property
    def tasks(self) -> "Tasks":
        from ai_lsp.server.tasks import Tasks

        return Tasks(
            self.server, self.documents, self.workspaces, self.addresses, self._why_private_by_link
        )

    @cached_property
    def verdicts(self) -> "VerdictFeed":
        from ai_lsp.server.verdict_feed import VerdictFeed

        return VerdictFeed(self.server, self.workspaces, self.status, self._verdicts_changed)

    @property
    def untitled_folder(self) -> Path:
        """The project that untitled documents belong to: an empty one if no folder is open."""
        if self.workspaces.folders:
            return self.workspaces.folders[0]
        (scratch := data_folder() / "untitled").mkdir(parents=True, exist_ok=True)
        return scratch.resolve()

    def configure(self, raw: object = None) -> None:
        """Takes the editor's options, or just reads the folders and the settings files again."""
        options = EditorOptions.parse(raw) if isinstance(raw, Mapping) else self.workspaces.options
        workspace = self.server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        self.close_in_background(
            self.workspaces.configure(options, self.addresses.open_folders(uris))
        )

    def close_in_background(self, outdated: Iterable[Closable]) -> None:
        for closable in outdated:
            self.background.start(closable.close())

    def prepare(self, *, download_requested: bool = False) -> None:
        """Readies the active document, and again once what the settings need has been fetched."""

        async def fetch() -> None:
            if self.workspaces.settings.enabled or download_requested:
                fetched = await self.downloads.fetch_missing(requested=download_requested)
                if fetched:
                    self.activate(*self._active)
                    self.next_edits.look_again()
            if self.downloads.is_complete:
                self.server.protocol.notify("aiLsp/downloaded")

        self.activate(*self._active)
        self.background.start(fetch())
        self.next_edits.look_again()

    def open(self, item: types.TextDocumentItem) -> None:
        path = path_of(item.uri) or untitled_path(item, self.untitled_folder)
        document = self.documents.open(item, path)
        self._buffer_changed(item.uri)
        self.next_edits.look_again()
        # Some clients never say which document is active.
        uri, position = self._active
        if uri == item.uri or not (self._is_told_of_active or self.documents.get(uri)):
            self.activate(item.uri, position if uri == item.uri else document.position(0))

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        before = self.documents.get(uri)
        self.documents.change(uri, params.content_changes)
        self.documents.set_version(uri, params.text_document.version)
        if before and before.is_file and (after := self.documents.get(uri)):
            self.next_edits.text_changed(before, after)
        self._buffer_changed(uri)
        if uri == self._active[0]:
            self.leave_suggestion()

    def close_document(self, uri: str) -> None:
        if document := self.documents.get(uri):
            self.workspaces.buffer_changed(document.path, None)
        self.documents.close(uri)
        self.next_edits.look_again()
        self._recheck_active_file()

    def choose_active(self, uri: str, position: types.Position) -> None:
        """Takes the editor's word for the active document. The URI is empty if there is none."""
        self._is_told_of_active = True
        self.activate(uri, position)
        if document := self.documents.get(uri):
            self.next_edits.go_on_from(document.path)

    def activate(self, uri: str, position: types.Position) -> None:
        """Makes a document the active one, and warms ghost text for it."""
        if uri != self._active[0]:
            self.status.show_agent_hold(None)  # It stays in the Gate view.
            self.status.expect_ghost_text(is_expected=False)
        self._active = (uri, position)
        document = self.documents.get(uri)
        self._recheck_active_file()
        if self._warming:
            self._warming.cancel()
        if self.ghost_text.show_readiness(document) and document:
            self._warming = self.background.start(self.ghost_text.warm(document, position))

    def cursor_moved(self) -> None:
        self.status.expect_ghost_text(is_expected=False)
        self.leave_suggestion()

    def count_cursors(self, count: int) -> None:
        self.ghost_text.has_several_cursors = count > 1
        self.ghost_text.show_readiness(self.documents.get(self._active[0]))

    def leave_suggestion(self) -> None:
        """Shows the file's verdict again, in place of that of the suggestion left behind."""
        if self.status.has_verdict:
            self.ghost_text.show_readiness(self.documents.get(self._active[0]))

    async def close(self) -> None:
        await self.background.close()
        await self.workspaces.close()

    def _why_private_by_link(self, document: Document) -> str | None:
        """Why a document is private under the name of a linked folder, which our path lacks."""
        root, path = self.addresses.in_open_folder(document.uri) or (None, document.path)
        if root is None or path == document.path:
            return None
        return why_private(path, root, self.workspaces.settings_of(root).exclude)

    def _buffer_changed(self, uri: str) -> None:
        if (document := self.documents.get(uri)) and document.is_file:
            self.workspaces.buffer_changed(document.path, document.text)
            self._recheck_active_file()

    def _recheck_active_file(self) -> None:
        self._active_file.follow(self.documents.get(self._active[0]))

    def _verdicts_changed(self) -> None:
        self.server.protocol.notify("aiLsp/verdictsChanged")
        self._recheck_active_file()

    def _warn(self, message: str) -> None:
        self.server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
