"""Every message that the server takes, and who handles it."""

from pathlib import PurePosixPath
from typing import Any

from lsprotocol import types

from ai_lsp.server.editor import Editor
from ai_lsp.server.items import ACCEPTED
from ai_lsp.settings.sources import PROJECT_FILE


def add_routes(editor: Editor) -> None:
    for add in (_add_lifecycle, _add_documents, _add_ghost_text):
        add(editor)


def _add_lifecycle(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        editor.configure(params.initialization_options)

    @on(types.INITIALIZED)
    def initialized(_: Any) -> None:
        editor.prepare()

    @on(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def settings_changed(params: types.DidChangeConfigurationParams) -> None:
        editor.configure(params.settings)
        editor.prepare()

    @on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: Any) -> None:
        editor.configure(None)

    @on("aiLsp/setup")
    def setup(_: Any) -> None:
        editor.prepare(download_requested=True)


def _add_documents(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        editor.open(params.text_document)

    @on(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        editor.change(params.text_document.uri, params.content_changes)

    @on(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if PurePosixPath(params.text_document.uri).name == PROJECT_FILE:
            editor.configure(None)

    @on(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        editor.close_document(params.text_document.uri)

    @on("aiLsp/activeDocument")
    def activated(params: dict[str, Any]) -> None:
        editor.activate(params["uri"], types.Position(**params["position"]))


def _add_ghost_text(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
    async def inline_completion(params: types.InlineCompletionParams) -> types.InlineCompletionList:
        return types.InlineCompletionList(await editor.ghost_text.complete(params))

    @editor.server.command(ACCEPTED)
    async def accepted(uri: str, missing_import: str) -> None:
        await editor.ghost_text.accepted(uri, missing_import)

    @on("aiLsp/statistics")
    def statistics(_: Any) -> dict[str, str]:
        return {"report": editor.ghost_text.statistics.report()}

    @on("aiLsp/lastHeld")
    def last_held(_: Any) -> dict[str, str] | None:
        report = editor.ghost_text.last_held
        return {"report": report} if report else None
