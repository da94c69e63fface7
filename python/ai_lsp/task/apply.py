"""Writes a task's changes into a tree: all of them or none, and never over a newer file."""

import contextlib
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.changes.paths import inside
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.system.files import SourceFile, decode, write_atomically
from ai_lsp.system.workspace import display_path


class ApplyError(AiLspError):
    """The changes do not fit the tree, which is as it was."""


def apply_changes(changes: Sequence[FileChange], root: Path) -> None:
    """Writes the changes, or raises `ApplyError`. Each file keeps its encoding, BOM and mode."""
    states = [state for change in changes for state in _wanted(change, root)]
    with contextlib.ExitStack() as undo:
        for state in states:
            try:
                earlier = _FileState.of(state.path)
                for folder in reversed(state.path.parents):
                    if not folder.exists():
                        folder.mkdir()
                        undo.callback(folder.rmdir)
                state.write()
            except OSError as error:
                name = display_path(state.path, root)
                raise _refusal(f"{name} cannot be written ({error.strerror})") from error
            undo.callback(earlier.write)
        undo.pop_all()


@dataclass(frozen=True)
class _FileState:
    path: Path
    content: bytes | None
    mode: int | None = None

    @classmethod
    def of(cls, path: Path) -> "_FileState":
        if not path.is_file():
            return cls(path, None)
        return cls(path, path.read_bytes(), stat.S_IMODE(path.stat().st_mode))

    def write(self) -> None:
        if self.content is None:
            self.path.unlink(missing_ok=True)
            return
        write_atomically(self.path, self.content)
        if self.mode is not None:
            self.path.chmod(self.mode)


def _wanted(change: FileChange, root: Path) -> Iterator[_FileState]:
    name = display_path(change.path, root)
    if change.unreadable:
        raise _refusal(f"{name} is not text")
    try:
        inside(change.path, root)
        inside(change.old_path, root)
    except InputError as error:
        raise _refusal(f"{name} lies outside the workspace") from error
    if (source := _source(change)) is None:
        raise _refusal(f"{name} has changed since the task began")
    if change.after is None or change.moved_from:
        yield _FileState(change.old_path, None)
    if change.after is not None:
        try:
            content = source.encode(change.after)
        except UnicodeEncodeError as error:
            raise _refusal(f"the new text of {name} does not fit {source.encoding}") from error
        yield _FileState(change.path, content, _FileState.of(change.old_path).mode)


def _source(change: FileChange) -> SourceFile | None:
    """The file that the change began with, if it is still there and nothing is in the way."""
    is_new_name = change.before is None or change.moved_from is not None
    if is_new_name and (change.path.exists() or change.path.is_symlink()):
        return None
    if change.before is None:
        return SourceFile("")
    try:
        source = decode(change.old_path.read_bytes(), change.old_path)
    except (OSError, InputError):
        return None
    return source if source.text == change.before else None


def _refusal(cause: str) -> ApplyError:
    return ApplyError(f"Nothing was applied: {cause}.")
