"""Follows the order of each notebook's cells, and tells every cell what stands above it."""

from pathlib import Path, PurePosixPath

from lsprotocol import types

from ai_lsp.domain.notebooks import script_path
from ai_lsp.languages.registry import extension_of
from ai_lsp.server.addresses import path_of
from ai_lsp.server.documents import Documents

SYNC = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook(notebook="jupyter-notebook")]
)


class Notebooks:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._cells: dict[str, list[str]] = {}
        self._paths: dict[str, Path] = {}

    def open(self, params: types.DidOpenNotebookDocumentParams, untitled_folder: Path) -> None:
        uri = params.notebook_document.uri
        self._paths[uri] = path_of(uri) or untitled_folder / f"untitled{PurePosixPath(uri).suffix}"
        self._cells[uri] = [cell.document for cell in params.notebook_document.cells]
        for item in params.cell_text_documents:
            self._open_cell(uri, item)
        self._link(uri)

    def change(self, params: types.DidChangeNotebookDocumentParams) -> None:
        uri, cells = params.notebook_document.uri, params.change.cells
        if uri not in self._cells or cells is None:
            return
        if structure := cells.structure:
            start, added = structure.array.start, structure.array.cells or ()
            end = start + structure.array.delete_count
            self._cells[uri][start:end] = [cell.document for cell in added]
            for closed in structure.did_close or ():
                self._documents.close(closed.uri)
            for item in structure.did_open or ():
                self._open_cell(uri, item)
        for edit in cells.text_content or ():
            self._documents.change(edit.document.uri, edit.changes)
        self._link(uri)

    def close(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._paths.pop(params.notebook_document.uri, None)
        for cell in self._cells.pop(params.notebook_document.uri, ()):
            self._documents.close(cell)

    def _open_cell(self, notebook: str, item: types.TextDocumentItem) -> None:
        self._documents.open(
            item, script_path(self._paths[notebook], extension_of(item.language_id))
        )

    def _link(self, notebook: str) -> None:
        above: dict[str, tuple[str, ...]] = {}
        for number, cell in enumerate(
            filter(None, map(self._documents.get, self._cells[notebook])), 1
        ):
            texts = above.get(cell.language, ())
            self._documents.place_below(cell.uri, texts, number)
            above[cell.language] = (*texts, cell.text)
