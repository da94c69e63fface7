"""Reads source files as people really save them, and writes files whole or not at all."""

import codecs
import contextlib
import errno
import glob
import io
import os
import re
import stat
import sys
import time
import tokenize
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.notebooks import is_notebook

MAX_FILE_BYTES = 2 * 1024 * 1024

# Windows refuses to replace a file while a reader or a virus scanner has it open.
_BUSY_PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0) if sys.platform == "win32" else ()
_ENCODING_BY_MARK = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_PYTHON = (".py", ".pyi", ".pyw")
# Their own tools refuse bytes that are not in the file's encoding. Others' tools read on.
_STRICT = (*_PYTHON, ".go", ".rs", ".toml")
# Latin-1 has a character for every byte, so any file is saved as it was.
_LEGACY_ENCODINGS = ("cp1252", "latin-1")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")


@dataclass(frozen=True)
class SourceFile:
    """Text with its own line ends and no BOM, and what it takes to save it as it was."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            lacking = text[error.start]
            raise InputError(f"The file is in {self.encoding}, which lacks {lacking!a}.") from error


def size_limit(path: Path) -> int:
    """A notebook is mostly outputs, such as pictures, which no checker gets."""
    return MAX_FILE_BYTES * (16 if is_notebook(path) else 1)


def too_large(path: Path) -> str:
    return f"{path} is larger than the limit of {size_limit(path) // 2**20} MB."


def read_text(path: Path) -> str:
    return read_source(path).text


def saved(path: Path) -> str | None:
    """The file's text, or None if it is missing or no text."""
    try:
        return read_text(path)
    except InputError:
        return None


def content_of(path: Path) -> bytes:
    """The file's bytes, or none if it cannot be read."""
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""


def read_source(path: Path) -> SourceFile:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file.")
        if path.exists() and not path.is_file():  # Opening a pipe would wait for its writer.
            raise InputError(f"{path} is a pipe or a device, not a file.")
        with path.open("rb") as file:
            content = file.read(size_limit(path) + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"No file can have the name {str(path)!r}.") from error
    return decode(content, path)


def decode(content: bytes, path: Path) -> SourceFile:
    if len(content) > size_limit(path):
        raise InputError(too_large(path))
    mark = next((mark for mark in _ENCODING_BY_MARK if content.startswith(mark)), b"")
    encoding = _ENCODING_BY_MARK.get(mark) or _declared_encoding(content, path)
    is_strict = bool(mark) or path.suffix.lower() in _STRICT or bool(_CONTROL.search(content))
    line = 1
    for candidate in (encoding,) if is_strict else (encoding, *_LEGACY_ENCODINGS):
        try:
            text = content[len(mark) :].decode(candidate)
        except UnicodeError as error:
            line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            continue
        if "\0" not in text:
            return SourceFile(text, candidate, mark)
    if b"\0" in content:
        raise InputError(f"{path} is a binary file.")
    raise InputError(f"{path} is not valid {encoding} text (line {line}). Save it as UTF-8.")


def why_python_refuses(content: bytes | str, path: Path) -> str:
    """Why Python cannot decode this module; empty if it can, or if the file is no module.

    A text passes if it can be saved so that Python decodes it.
    """
    if path.suffix.lower() not in _PYTHON:
        return ""
    if isinstance(content, str):
        text, content = content, content.encode(errors="replace")
        with contextlib.suppress(UnicodeError):
            content = text.encode(_declared_encoding(content, path))
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return f"Python cannot read {path.name}, which is in UTF-16. Save it as UTF-8."
    if b"\0" in content or len(content) > MAX_FILE_BYTES:
        return ""  # `decode` has a better reason.
    try:
        content.decode(_coding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return f"{path.name} is not valid {error.encoding} text (line {line}). Save it as UTF-8."
    except (SyntaxError, LookupError, UnicodeError) as error:
        return f"Python cannot decode {path.name}: {error}. Save it as UTF-8."
    return ""


def save(path: Path, content: bytes) -> None:
    """Writes one of the user's files, keeping its owner and hard links. A read-only one is refused.

    Where a new file could not take the old one's place, it is overwritten instead.
    """
    path = path.resolve()
    require_writable(path)
    remove_drafts(path)
    if path.exists() and path.stat().st_nlink > 1:
        _overwrite(path, content)
        return
    try:
        write_atomically(path, content)
    except PermissionError:  # The folder is read-only, or the file is another user's.
        if not path.is_file():
            raise
        _overwrite(path, content)


def require_writable(path: Path) -> None:
    """Refuses a read-only file, also for root, whom the system would let through."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "It is read-only", str(path))


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces the file's content in one step, keeping its owner, mode and any link to it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{_draft_prefix(path)}{os.urandom(4).hex()}.tmp")
    old = path.stat() if path.exists() else None
    try:
        draft.touch(0o600 if old else 0o666)
        draft.write_bytes(content)
        if old:
            new = draft.stat()
            if sys.platform != "win32" and (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        retry_on_sharing_violation(lambda: draft.replace(path))
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def remove_drafts(path: Path) -> None:
    """Removes what a write to this file left behind when it was killed."""
    for draft in path.parent.glob(f"{glob.escape(_draft_prefix(path))}{'[0-9a-f]' * 8}.tmp"):
        draft.unlink(missing_ok=True)


def retry_on_sharing_violation(
    change: Callable[[], object], pauses: Sequence[float] = _BUSY_PAUSES
) -> None:
    for pause in pauses:
        with contextlib.suppress(PermissionError):
            change()
            return
        time.sleep(pause)
    change()


def _draft_prefix(path: Path) -> str:
    return f".{path.name[:50]}.ai-lsp-"  # A name has at most 255 bytes.


def _overwrite(path: Path, content: bytes) -> None:
    old = path.read_bytes()

    def write(wanted: bytes) -> None:
        with path.open("r+b") as file:
            file.write(wanted)
            file.truncate()

    try:
        write(content)
    except OSError:  # On a full disk, the old content still has its room.
        write(old)
        raise


def _declared_encoding(content: bytes, path: Path) -> str:
    if path.suffix.lower() in _PYTHON:
        with contextlib.suppress(SyntaxError, LookupError, UnicodeError):
            return _coding(content)
    return "utf-8"


def _coding(content: bytes) -> str:
    """The encoding of a Python module. Raises if its coding line names none that Python takes."""
    # Python allows text in that encoding on the coding line and before it. `tokenize` does not.
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    lines = (line.decode("ascii", "ignore").encode() for line in io.BytesIO(content))
    head = mark + next(lines, b"") + next(lines, b"")
    encoding, _ = tokenize.detect_encoding(io.BytesIO(head).readline)
    if b"#\n".decode(encoding) != "#\n":
        raise LookupError(f"{encoding} is no encoding for source code")
    return encoding
