"""Files as a series of edits has left them so far, in memory. Nothing is written to disk."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Generic, TypeVar

from ai_lsp.domain.edits import FileChange
from ai_lsp.system.platforms import only_changes_case

Content = TypeVar("Content", str, bytes)


class PendingFiles(Generic[Content]):
    """`load` reads a file from disk, once. A content of None stands for no file."""

    def __init__(self, load: Callable[[Path], Content | None]) -> None:
        self._load: Callable[[Path], Content | None] = load
        self._saved: dict[Path, Content | None] = {}
        self._written: dict[Path, Content | None] = {}
        self._origins: dict[Path, Path] = {}
        # Where the disk ignores case, a file that moves to another case stays the same file.
        self._respelt: dict[Path, Path] = {}

    def read(self, path: Path) -> Content | None:
        return self._written[path] if path in self._written else self._on_disk(path)

    def write(self, path: Path, content: Content | None) -> None:
        self._written[path] = content

    def was_written(self, path: Path) -> bool:
        return self._written.get(path) is not None

    def move(self, source: Path, target: Path) -> None:
        content = self.read(source)
        if only_changes_case(source, target):
            self._written.pop(source, None)
            self.write(target, content)
            self._respelt[target] = source
        elif source != target:
            self.write(source, None)
            self.write(target, content)
            self._origins[target] = self._origins.pop(source, source)

    def changes(
        self, compare: Callable[[Path, Content | None, Content | None], FileChange | None]
    ) -> list[FileChange]:
        """What `compare` makes of each file's old and new content. A move is one change."""
        changes = {
            path: change
            for path, content in self._written.items()
            if (change := compare(path, self._on_disk(path), content))
        }
        for target, origin in self._origins.items():
            is_deleted = origin in changes and changes[origin].after is None
            is_created = target in changes and changes[target].before is None
            if is_deleted and is_created:
                before = changes.pop(origin).before
                changes[target] = replace(changes[target], before=before, moved_from=origin)
        for target, origin in self._respelt.items():
            deleted = compare(origin, self._on_disk(origin), None)
            if deleted and (created := compare(target, None, self._written[target])):
                changes[target] = replace(created, before=deleted.before, moved_from=origin)
        return list(changes.values())

    def _on_disk(self, path: Path) -> Content | None:
        if path not in self._saved:
            self._saved[path] = self._load(path)
        return self._saved[path]
