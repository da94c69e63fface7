"""One trial's look at the files that say where projects begin and how they are set up."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from ai_lsp.domain.edits import Overlay
from ai_lsp.domain.errors import CheckerError
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import saved
from ai_lsp.system.programs import Programs

_T = TypeVar("_T")


class MisconfiguredError(CheckerError):
    """A project's own settings keep its checker from working."""


class ProjectFiles:
    """It reads the disk, with the `assumed` files on top. No overlay or buffer reaches it.

    With `uses_own_checkers`, projects are checked by the programs that they have installed.
    """

    def __init__(
        self,
        root: Path,
        settings: Settings,
        programs: Programs,
        assumed: Overlay | None = None,
        *,
        uses_own_checkers: bool = False,
    ) -> None:
        self.uses_own_checkers = uses_own_checkers and not (
            programs.untrusted or programs.is_for_task
        )
        self.root, self.settings, self.programs = root, settings, programs
        self.assumed = assumed or {}
        self.sources: Sequence[Path] = ()  # The workspace's files on disk that some server reads.
        self._names: dict[Path, frozenset[str]] = {}
        self._results: dict[tuple[object, Path], Any] = {}

    def names(self, folder: Path) -> frozenset[str]:
        if folder not in self._names:
            try:
                names = set(os.listdir(folder))  # noqa: PTH208 - far cheaper.
            except OSError:
                names = set()
            for path, text in self.assumed.items():
                if path.parent == folder:
                    (names.discard if text is None else names.add)(path.name)
            self._names[folder] = frozenset(names)
        return self._names[folder]

    def has(self, folder: Path, *names: str) -> bool:
        return not self.names(folder).isdisjoint(names)

    def is_file(self, path: Path) -> bool:
        if path in self.assumed:
            return self.assumed[path] is not None
        return os.path.isfile(path)  # noqa: PTH113 - pathlib raises for a name that is too long.

    def text(self, path: Path) -> str:
        """Empty for a file that is missing or unreadable."""
        if path in self.assumed:
            return self.assumed[path] or ""
        return (saved(path) or "") if self.has(path.parent, path.name) else ""

    def nearest(self, path: Path, is_project: Callable[[Path], bool]) -> Path:
        """The closest project above `path`; else the root, or an outside file's own folder."""
        for folder in path.parents:
            if folder == self.root or is_project(folder):
                return folder
        return path.parent

    def once(self, find: Callable[[Path, "ProjectFiles"], _T], path: Path) -> _T:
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
