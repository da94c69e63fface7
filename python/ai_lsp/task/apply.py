"""Writes a task's changes into a tree: all of them or none, and never over a newer file.

What the files held is recorded first, so that the next command can undo a write that was killed.
"""

import base64
import contextlib
import json
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ai_lsp.changes.notebooks import as_saved
from ai_lsp.changes.paths import inside
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError, InputError
from ai_lsp.system.files import (
    SourceFile,
    decode,
    remove_drafts,
    require_writable,
    save,
    write_atomically,
)
from ai_lsp.system.folders import name_for, undo_folder
from ai_lsp.system.platforms import only_changes_case
from ai_lsp.system.workspace import display_path

_FORMAT = 1
_LOCK_SECONDS = 10


class ApplyError(AiLspError):
    """The changes do not fit the tree, which is as it was."""


@dataclass(frozen=True)
class _Write:
    """A content of None stands for no file. `mode` is for a file that has to be made."""

    path: Path
    old: bytes | None
    new: bytes | None
    mode: int | None


def apply_changes(changes: Sequence[FileChange], root: Path) -> None:
    """Writes the changes, or raises `ApplyError`. Each file keeps its encoding, BOM and mode."""
    writes = [write for change in changes for write in _writes(as_saved(change), root)]
    folders = {folder for write in writes for folder in write.path.parents if not folder.exists()}
    record = undo_folder() / f"{name_for(root)}.json"
    try:
        with _lock():
            write_atomically(record, _encode(root, writes, folders))
            try:
                _write_all(writes, root)
            except BaseException:
                _undo(writes, folders)
                record.unlink()
                raise
            record.unlink()
    except OSError as error:
        cause = error.strerror or "another task is writing"
        raise ApplyError(f"Cannot write {error.filename or record}: {cause}.") from error


def apply_to_copy(changes: Sequence[FileChange], root: Path) -> None:
    """The same in a task's own copy, where nothing needs undoing."""
    _write_all([write for change in changes for write in _writes(change, root)], root)


def undo_killed() -> Iterator[str]:
    """Undoes each `apply_changes` that was killed halfway, and says so."""
    for record in sorted(undo_folder().glob("*.json")):
        try:
            with _lock():
                if not record.exists():  # Its writer was alive, and has finished.
                    continue
                root, writes, folders = _decode(record.read_bytes())
                is_whole = all(_content(write.path) == write.new for write in writes)
                is_half = root.is_dir() and not is_whole
                kept = _undo(writes, folders) if is_half else []
                record.unlink()
        except (OSError, ValueError, KeyError, TypeError) as error:
            yield f"A task that was interrupted cannot be undone from {record}: {error}."
            continue
        if is_half:
            names = ", ".join(display_path(path, root) for path in kept)
            rest = f", except in what has changed since: {names}" if kept else ""
            yield f"A task was interrupted while it wrote to {root}. That is now undone{rest}."


def _lock() -> FileLock:
    undo_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(undo_folder() / "lock", timeout=_LOCK_SECONDS)


def _write_all(writes: Sequence[_Write], root: Path) -> None:
    for write in writes:
        try:
            _put(write.path, write.new, write.mode)
        except OSError as error:
            name = display_path(write.path, root)
            raise _refusal(f"{name} cannot be written ({error.strerror})") from error


def _undo(writes: Sequence[_Write], folders: set[Path]) -> list[Path]:
    """Restores the files that are as the task wrote them. Returns those that someone changed."""
    for write in reversed(writes):
        remove_drafts(write.path)
        if _content(write.path) == write.new:
            _put(write.path, write.old, write.mode)
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):  # Only empty folders go.
            folder.rmdir()
    return [write.path for write in writes if _content(write.path) != write.old]


def _put(path: Path, content: bytes | None, mode: int | None) -> None:
    if content is None:
        require_writable(path)
        path.unlink(missing_ok=True)
        return
    is_new = not path.exists()
    save(path, content)
    if is_new and mode is not None:
        path.chmod(mode)


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _writes(change: FileChange, root: Path) -> Iterator[_Write]:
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
    old = _content(change.old_path)
    mode = None if old is None else stat.S_IMODE(change.old_path.stat().st_mode)
    if change.after is None or change.moved_from:
        yield _Write(change.old_path, old, None, mode)
    if change.after is not None:
        try:
            content = source.encode(change.after)
        except InputError as error:
            raise _refusal(f"the new text of {name} does not fit {source.encoding}") from error
        yield _Write(change.path, None if change.moved_from else old, content, mode)


def _source(change: FileChange) -> SourceFile | None:
    """The file that the change began with, if it is still there and nothing is in the way."""
    is_new_name = change.before is None or change.moved_from is not None
    is_taken = change.path.exists() or change.path.is_symlink()
    if is_new_name and is_taken and not only_changes_case(change.moved_from, change.path):
        return None
    if change.before is None:
        return SourceFile("")
    try:
        source = decode(change.old_path.read_bytes(), change.old_path)
    except (OSError, InputError):
        return None
    return source if source.text == change.before else None


def _encode(root: Path, writes: Sequence[_Write], folders: set[Path]) -> bytes:
    def text(content: bytes | None) -> str | None:
        return None if content is None else base64.b64encode(content).decode()

    rows = [(write.path, text(write.old), text(write.new), write.mode) for write in writes]
    stored = {"format": _FORMAT, "root": root, "writes": rows, "folders": sorted(folders)}
    return json.dumps(stored, default=str).encode()


def _decode(record: bytes) -> tuple[Path, list[_Write], set[Path]]:
    def content(text: str | None) -> bytes | None:
        return None if text is None else base64.b64decode(text)

    stored = json.loads(record)
    rows = stored["writes"]
    writes = [_Write(Path(name), content(old), content(new), mode) for name, old, new, mode in rows]
    return Path(stored["root"]), writes, set(map(Path, stored["folders"]))


def _refusal(cause: str) -> ApplyError:
    return ApplyError(f"Nothing was applied: {cause}.")
