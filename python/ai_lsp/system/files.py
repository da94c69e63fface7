"""Reads source files as people really save them, and writes files whole or not at all."""

import codecs
import contextlib
import io
import os
import stat
import sys
import time
import tokenize
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.errors import InputError

MAX_FILE_BYTES = 2 * 1024 * 1024

# Windows refuses to replace a file while a reader or a virus scanner has it open.
_BUSY_PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0) if sys.platform == "win32" else ()
_ENCODING_BY_MARK = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class SourceFile:
    """Text with its own line ends and no BOM, and what it takes to save it as it was."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def read_text(path: Path) -> str:
    return read_source(path).text


def saved(path: Path) -> str | None:
    """None for a file that is missing or no text."""
    try:
        return read_text(path)
    except InputError:
        return None


def read_source(path: Path) -> SourceFile:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder, not a file.")
        if path.exists() and not path.is_file():  # Opening a pipe would wait for its writer.
            raise InputError(f"{path} is a pipe or a device, not a file.")
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"No file can have the name {str(path)!r}.") from error
    return decode(content, path)


def decode(content: bytes, path: Path) -> SourceFile:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of 2 MB.")
    mark = next((mark for mark in _ENCODING_BY_MARK if content.startswith(mark)), b"")
    encoding = _ENCODING_BY_MARK.get(mark) or _declared_encoding(content, path)
    binary = InputError(f"{path} is a binary file.")
    try:
        text = content[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        if b"\0" in content:
            raise binary from error
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path} is not valid {encoding} text (line {line}). Save it as UTF-8."
        ) from error
    if "\0" in text:
        raise binary
    return SourceFile(text, encoding, mark)


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces the file's content in one step, keeping its permissions and any link to it."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        draft.touch(stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o666)
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        retry_on_sharing_violation(lambda: draft.replace(path))
    finally:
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


def _declared_encoding(content: bytes, path: Path) -> str:
    if path.suffix.lower() not in (".py", ".pyi", ".pyw"):
        return "utf-8"
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    except SyntaxError:
        return "utf-8"
    return encoding
