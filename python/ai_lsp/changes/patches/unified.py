"""Reads a unified or git patch as a change to the workspace. It writes nothing."""

import codecs
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ai_lsp.changes.contents import change_between, read_bounded
from ai_lsp.changes.patches.unified_parser import FilePatch, Hunk, parse
from ai_lsp.changes.paths import inside
from ai_lsp.changes.pending import PendingFiles
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.system.files import size_limit, too_large
from ai_lsp.system.platforms import only_changes_case

MAX_PATCH_BYTES = 20 * 1024 * 1024

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_PREFIX = re.compile(r"[abciow12]/|(old|new|orig)/")
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
# Editors and mail programs trim the ends of a patch's lines.
_TRIMS: tuple[Callable[[bytes], bytes], ...] = (lambda line: line.rstrip(b"\r\n"), bytes.rstrip)


def changes_from_patch(patch: bytes, root: Path, folder: Path | None = None) -> list[FileChange]:
    """What a patch changes. Git's names are below `root`, others' below `folder` if they fit."""
    if len(patch) > MAX_PATCH_BYTES:
        raise InputError("The patch is larger than the limit of 20 MB.")
    if not patch.strip():
        raise InputError("The patch is empty. `git diff` leaves out staged and untracked files.")
    tree = _Tree(root, folder or root)
    for entry in parse(_as_utf8(patch)):
        tree.apply(entry)
    return tree.files.changes(change_between)


class _Tree:
    """The workspace as the patch has left it so far."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._folder = root, folder
        self.files = PendingFiles(lambda path: read_bounded(inside(path, root)))

    def apply(self, entry: FilePatch) -> None:
        old, new = self._paths(entry)
        content = self.files.read(old) if old else b""
        if content is None:
            raise InputError(f"The patch does not apply: there is no file {entry.old}.")
        is_other_file = new and new != old and not only_changes_case(old, new)
        if new and is_other_file and self.files.read(new) is not None:
            raise InputError(f"The patch does not apply: {entry.new} exists already.")
        name = str(entry.old or entry.new)
        if entry.is_copy and old and is_secret_file(old.relative_to(self._root)):
            raise InputError(f"The patch copies {name}, which holds secrets.")
        if entry.binary:
            result = b"\0" + entry.binary
        elif len(content) > size_limit(Path(name)):
            raise InputError(too_large(Path(name)))
        else:
            result = _apply_hunks(_as_utf8(content), entry.hunks, name)
        if new is None and entry.hunks and result:
            raise InputError(f"The patch does not apply: {name} has more lines than it deletes.")
        if old and new and not entry.is_copy:
            self.files.move(old, new)
        if new:
            self.files.write(new, result)
        elif old and not entry.is_copy:
            self.files.write(old, None)

    def _paths(self, entry: FilePatch) -> tuple[Path | None, Path | None]:
        if entry.is_git:
            old, new = (name and self._path(self._root / name) for name in (entry.old, entry.new))
            return old or None, new or None
        if entry.old is None:
            return None, self._new_file(str(entry.new))
        # `diff cart.py.orig cart.py` and `diff old/cart.py new/cart.py` are both about cart.py.
        names = [name for name in (entry.old, entry.new) if name]
        found = [path for name in names for path in self._existing(name)]
        if len(found) > 1 and re.search(r"(\.orig|\.bak|\.old|~)$", entry.old):
            found.reverse()
        if not found and all(not hunk.old for hunk in entry.hunks) and entry.new:
            return None, self._new_file(entry.new)
        path = found[0] if found else self._path(self._root / _PREFIX.sub("", entry.old, count=1))
        return path, path if entry.new else None

    def _existing(self, name: str) -> list[Path]:
        """The existing file that the name stands for, with or without its first folder."""
        stripped = name.partition("/")[2] if not Path(name).is_absolute() else ""
        tails = (stripped, name) if _PREFIX.match(name) else (name, stripped)
        for path in (base / tail for tail in tails if tail for base in (self._folder, self._root)):
            if self.files.was_written(path) or _exists_below(path, self._root):
                return [self._path(path)]
        return []

    def _new_file(self, name: str) -> Path:
        return self._path(self._folder / (name.partition("/")[2] if _PREFIX.match(name) else name))

    def _path(self, path: Path) -> Path:
        """The path inside the workspace. A link keeps its name, which may mark it as secret."""
        inside(path, self._root)
        return inside(path.parent, self._root) / path.name


def _exists_below(path: Path, root: Path) -> bool:
    try:
        return inside(path, root).is_file()
    except (InputError, OSError):
        return False


def _as_utf8(content: bytes) -> bytes:
    """Without a BOM, and as UTF-8 if it was UTF-16, which PowerShell's `>` writes."""
    if content.startswith(_WIDE_MARKS):
        return content.decode("utf-16", "replace").encode()
    return content.removeprefix(codecs.BOM_UTF8)


def _apply_hunks(content: bytes, hunks: Sequence[Hunk], name: str) -> bytes:
    """Applies hunks, which may have moved but need all their context, keeping the line ends."""
    lines = _LINE.findall(content)
    line_end = b"\r\n" if lines and lines[0].endswith(b"\r\n") else b"\n"
    trimmed = [[trim(line) for line in lines] for trim in _TRIMS]
    result: list[bytes] = []
    done = offset = 0
    for number, hunk in enumerate(hunks, 1):
        start = _locate(hunk, trimmed, done, hunk.start - 1 + offset)
        if start is None:
            raise InputError(
                f"The patch does not apply: the lines of hunk {number} are not in {name}, at line "
                f"{hunk.start} or elsewhere. It may be applied already, or be for another version."
            )
        result += lines[done:start]
        done, offset = start, start - (hunk.start - 1)
        for sign, text in hunk.lines:
            if sign == b"+":
                result.append(text + line_end)
                continue
            if sign == b" ":
                result.append(lines[done])
            done += 1
    result += lines[done:]
    result[:-1] = [line if line.endswith(b"\n") else line + line_end for line in result[:-1]]
    if result and hunks and hunks[-1].ends_without_newline and done == len(lines):
        result[-1] = result[-1].rstrip(b"\r\n")
    return b"".join(result)


def _locate(hunk: Hunk, trimmed: list[list[bytes]], earliest: int, expected: int) -> int | None:
    for trim, lines in zip(_TRIMS, trimmed, strict=True):
        wanted = [trim(line) for line in hunk.old]
        if earliest <= expected <= len(lines) and lines[expected:][: len(wanted)] == wanted:
            return expected
        starts = (at for at in range(earliest, len(lines)) if wanted and lines[at] == wanted[0])
        for start in sorted(starts, key=lambda at: abs(at - expected)):
            if lines[start : start + len(wanted)] == wanted:
                return start
    return None
