"""The editor's open documents, as frozen snapshots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lsprotocol import types

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.notebooks import script_parts
from ai_lsp.domain.positions import Lines
from ai_lsp.languages.registry import PLAIN_TEXT, is_known, language_id, syntax_for
from ai_lsp.system.files import read_text


@dataclass(frozen=True)
class Document:
    """`path` is where checkers see it. For an untitled document, no such file exists."""

    uri: str
    path: Path
    language: str
    text: str
    first_text: str | None = None  # What was on the disk when it was opened.
    version: int = 0
    cells_above: tuple[str, ...] | None = None  # None outside a notebook.
    cell_number: int = 0  # Among all of the notebook's cells, from 1.

    @property
    def is_file(self) -> bool:
        return self.uri.startswith("file:")

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def offset(self, position: types.Position) -> int:
        return self.lines.offset_from_utf16(position.line, position.character)

    def position(self, offset: int) -> types.Position:
        return types.Position(*self.lines.utf16_position(offset))

    def context(self, start: int, end: int, typed: str = "") -> CompletionContext:
        """The cursor after `typed` has replaced the text from `start` to `end`."""
        before, after = self.text[:start] + typed, self.text[end:]
        if self.cells_above is not None:
            before = syntax_for(self.language).notebook_script(
                script_parts(self.cells_above), before
            )
        return CompletionContext.between(before, after, self.language, self.path)

    def changed(self, change: types.TextDocumentContentChangeEvent) -> "Document":
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return replace(self, text=change.text)
        start, end = self.offset(change.range.start), self.offset(change.range.end)
        return replace(self, text=self.text[:start] + change.text + self.text[end:])


class Documents:
    def __init__(self) -> None:
        self._by_uri: dict[str, Document] = {}

    def get(self, uri: str) -> Document | None:
        return self._by_uri.get(uri)

    def at(self, path: Path) -> Document | None:
        opened = (it for it in self._by_uri.values() if it.is_file and it.path == path)
        return next(opened, None)

    def open(self, item: types.TextDocumentItem, path: Path) -> Document:
        language = str(getattr(item.language_id, "value", item.language_id))
        # Editors have dialects of their own, such as Neovim's "javascript.jsx".
        if not is_known(language) and (language_id(path) != PLAIN_TEXT or path.suffix == ".txt"):
            language = language_id(path)
        document = Document(item.uri, path, language, item.text, _on_disk(path), item.version)
        self._by_uri[item.uri] = document
        return document

    def change(self, uri: str, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        if uri in self._by_uri:
            for change in changes:
                self._by_uri[uri] = self._by_uri[uri].changed(change)

    def set_version(self, uri: str, version: int) -> None:
        if uri in self._by_uri:
            self._by_uri[uri] = replace(self._by_uri[uri], version=version)

    def place_below(self, uri: str, cells: tuple[str, ...], number: int) -> None:
        cell = self._by_uri[uri]
        if (cell.cells_above, cell.cell_number) != (cells, number):
            self._by_uri[uri] = replace(cell, cells_above=cells, cell_number=number)

    def close(self, uri: str) -> None:
        self._by_uri.pop(uri, None)

    def files(self) -> list[Document]:
        return [document for document in self._by_uri.values() if document.is_file]

    def buffers(self) -> dict[Path, str]:
        """The texts that stand in for files on disk."""
        return {
            document.path: document.text.removeprefix("\ufeff")
            for document in self._by_uri.values()
            if document.is_file
        }


def _on_disk(path: Path) -> str | None:
    try:
        return read_text(path)
    except InputError:
        return None
