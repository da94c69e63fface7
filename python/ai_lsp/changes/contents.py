"""Turns the bytes that a file had and has into a change, also if it is huge or binary."""

import hashlib
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import with_lf
from ai_lsp.system.files import decode, size_limit, why_python_refuses


def read_bounded(path: Path) -> bytes | None:
    """A file's bytes, with a hash in place of those past the size limit.

    None if there is no file, or a link: its target is judged under its own name, or is not ours.
    """
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with path.open("rb") as file:
            head = file.read(size_limit(path) + 1)
            return head + (hashlib.file_digest(file, "sha256").digest() if file.peek(1) else b"")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def change_between(path: Path, old: bytes | None, new: bytes | None) -> FileChange | None:
    """The change from `old` to `new`; None if only line ends or encoding differ."""
    if old == new:
        return None
    (before, was_unreadable), (after, unreadable) = _text(old, path), _text(new, path)
    if new and not unreadable:
        unreadable = why_python_refuses(new, path)
    is_same = before is not None and after is not None and with_lf(before) == with_lf(after)
    if is_same and not unreadable:
        return None
    return FileChange(path, "" if was_unreadable else before, after, unreadable=unreadable)


def _text(content: bytes | None, path: Path) -> tuple[str | None, str]:
    """The text, or the hash of what is no text and the reason."""
    try:
        return None if content is None else decode(content, Path(path.name)).text, ""
    except InputError as error:
        return hashlib.sha256(content or b"").hexdigest(), str(error)
