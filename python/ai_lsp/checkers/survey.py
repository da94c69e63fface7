"""One trial's look at the files that say where projects begin and how they are set up."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

from ai_lsp.checkers.programs import Programs
from ai_lsp.domain.errors import InputError
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import read_text

_T = TypeVar("_T")


class Survey:
    """It reads the disk alone, so neither an overlay nor a buffer can reconfigure a checker."""

    def __init__(self, root: Path, settings: Settings, programs: Programs) -> None:
        self.root, self.settings, self.programs = root, settings, programs
        self._names: dict[Path, frozenset[str]] = {}
        self._results: dict[tuple[object, Path], Any] = {}

    def names(self, folder: Path) -> frozenset[str]:
        if folder not in self._names:
            try:
                self._names[folder] = frozenset(os.listdir(folder))  # noqa: PTH208 - far cheaper.
            except OSError:
                self._names[folder] = frozenset()
        return self._names[folder]

    def has(self, folder: Path, *names: str) -> bool:
        return not self.names(folder).isdisjoint(names)

    def text(self, path: Path) -> str:
        """Empty for a file that is missing or unreadable."""
        try:
            return read_text(path) if self.has(path.parent, path.name) else ""
        except InputError:
            return ""

    def nearest(self, path: Path, is_project: Callable[[Path], bool]) -> Path:
        """The closest project above `path`; else the root, or an outside file's own folder."""
        for folder in path.parents:
            if folder == self.root or is_project(folder):
                return folder
        return path.parent

    def once(self, find: Callable[[Path, "Survey"], _T], path: Path) -> _T:
        if (find, path) not in self._results:
            self._results[find, path] = find(path, self)
        return cast(_T, self._results[find, path])


def matches(path: Path, folder: Path, patterns: Iterable[object]) -> bool:
    """Whether globs that are relative to `folder` name the file or a folder above it."""
    from pathspec import GitIgnoreSpec

    lines = (
        "!" * pattern.startswith("!") + "/" + pattern.lstrip("!").removeprefix("./")
        for pattern in ("**" if glob in (".", "./") else str(glob) for glob in patterns)
    )
    try:
        return GitIgnoreSpec.from_lines(lines).match_file(path.relative_to(folder))
    except ValueError:
        return False
