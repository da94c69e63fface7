"""Documents, notebooks and the cursor."""

from pathlib import PurePosixPath
from typing import Any

from lsprotocol import types

from ai_lsp.server.editor import Editor
from ai_lsp.settings.sources import PROJECT_FILE


def add(editor: Editor) -> None:
    _add_text_documents(editor)
    _add_notebooks(editor)


def _add_text_documents(editor: Editor) -> None:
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
            editor.configure()

    @on(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        editor.close_document(params.text_document.uri)

    @on("aiLsp/activeDocument")
    def activated(params: dict[str, Any]) -> None:
        editor.activate(params["uri"], types.Position(**params["position"]))

    @on("aiLsp/cursorMoved")
    def cursor_moved(_: Any) -> None:
        editor.cursor_moved()


def _add_notebooks(editor: Editor) -> None:
    on = editor.server.feature

    @on(types.NOTEBOOK_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenNotebookDocumentParams) -> None:
        editor.notebooks.open(params, editor.untitled_folder)

    @on(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeNotebookDocumentParams) -> None:
        editor.notebooks.change(params)

    @on(types.NOTEBOOK_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseNotebookDocumentParams) -> None:
        editor.notebooks.close(params)
