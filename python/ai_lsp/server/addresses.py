"""Between the editor's URIs and our paths.

Our paths are resolved, as the checkers' are. The editor keeps the spelling by which a folder was
opened, and would take another spelling for another file, with a buffer of its own.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from ai_lsp.languages.registry import extension_of
from ai_lsp.server.documents import Documents


class Addresses:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._spellings: dict[Path, Path] = {}

    def open_folders(self, uris: Iterable[str]) -> list[Path]:
        self._spellings = {path.resolve(): path for path in filter(None, map(_as_spelt, uris))}
        return list(self._spellings)

    def uri_of(self, path: Path) -> str:
        # On Windows a path equals one in another case, to which the file may be moving.
        if (opened := self._documents.at(path)) and opened.path.name == path.name:
            return opened.uri
        for folder in path.parents:
            if folder in self._spellings:
                return (self._spellings[folder] / path.relative_to(folder)).as_uri()
        return path.as_uri()

    def in_open_folder(self, uri: str) -> tuple[Path, Path] | None:
        """The folder, and the file by the name that it has there, with no link followed."""
        path = _as_spelt(uri)
        for folder, spelling in self._spellings.items():
            if path and path.is_relative_to(spelling):
                return folder, folder / path.relative_to(spelling)
        return None


def path_of(uri: str) -> Path | None:
    path = _as_spelt(uri)
    return path.parent.resolve() / path.name if path else None


def untitled_path(item: types.TextDocumentItem, folder: Path) -> Path:
    # A file that is yet to be saved keeps its name, which may mark it as secret.
    if item.uri.startswith("untitled:/"):
        return path_of(item.uri.replace("untitled:", "file:", 1)) or folder
    digest = hashlib.sha256(item.uri.encode()).hexdigest()[:6]
    return folder / f"untitled_{digest}{extension_of(item.language_id)}"


def _as_spelt(uri: str) -> Path | None:
    name = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(name) if name else None
