"""Reads a unified or git patch as a change to the workspace. It writes nothing."""

import codecs
import re
from pathlib import Path

from ai_lsp.changes.baseline import change_between
from ai_lsp.changes.patches.applying import apply_hunks
from ai_lsp.changes.patches.parsing import FilePatch, parse
from ai_lsp.changes.paths import inside
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.system.files import MAX_FILE_BYTES

__all__ = ["MAX_PATCH_BYTES", "changes_from_patch"]

MAX_PATCH_BYTES = 20 * 1024 * 1024

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_PREFIX = re.compile(r"[abciow12]/|(old|new|orig)/")


def changes_from_patch(patch: bytes, root: Path, folder: Path | None = None) -> list[FileChange]:
    """Git's names are relative to `root`, and others' to `folder` if they fit there."""
    if len(patch) > MAX_PATCH_BYTES:
        raise InputError("The patch is larger than the limit of 20 MB.")
    if not patch.strip():
        raise InputError("The patch is empty. `git diff` leaves out staged and untracked files.")
    tree = _Tree(root, folder or root)
    for entry in parse(_narrow(patch)):
        tree.apply(entry)
    return tree.changes()


class _Tree:
    """The workspace as the patch has left it so far."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._folder = root, folder
        self._saved: dict[Path, bytes | None] = {}
        self._patched: dict[Path, bytes | None] = {}
        self._origins: dict[Path, Path] = {}

    def apply(self, entry: FilePatch) -> None:
        old, new = self._paths(entry)
        content = self._content(old) if old else b""
        if content is None:
            raise InputError(f"The patch does not apply: there is no file {entry.old}.")
        if new and new != old and self._content(new) is not None:
            raise InputError(f"The patch does not apply: {entry.new} exists already.")
        name = str(entry.old or entry.new)
        if entry.is_copy and old and is_secret_file(old.relative_to(self._root)):
            raise InputError(f"The patch copies {name}, which holds secrets.")
        if entry.binary:
            result = b"\0" + entry.binary
        elif len(content) > MAX_FILE_BYTES:
            raise InputError(f"{name} is larger than the limit of 2 MB.")
        else:
            result = apply_hunks(_narrow(content), entry.hunks, name)
        if new is None and entry.hunks and result:
            raise InputError(f"The patch does not apply: {name} has more lines than it deletes.")
        if old and old != new and not entry.is_copy:
            self._patched[old] = None
            if new:
                self._origins[new] = self._origins.pop(old, old)
        if new:
            self._patched[new] = result

    def changes(self) -> list[FileChange]:
        moves = {
            new: old
            for new, old in self._origins.items()
            if self._saved[old] is not None and self._patched[new] is not None
            if self._saved[new] is None and self._patched[old] is None
        }
        changes = []
        for path, content in self._patched.items():
            if path in moves.values():
                continue
            if change := change_between(path, self._saved[path], content):
                changes.append(self._moved(change, moves[path]) if path in moves else change)
        return changes

    def _moved(self, new: FileChange, origin: Path) -> FileChange:
        old = change_between(origin, self._saved[origin], None)
        return FileChange(new.path, old.before if old else None, new.after, origin, new.unreadable)

    def _paths(self, entry: FilePatch) -> tuple[Path | None, Path | None]:
        if entry.is_git:
            old, new = (name and self._path(self._root / name) for name in (entry.old, entry.new))
            return old or None, new or None
        if entry.old is None:
            return None, self._new_file(str(entry.new))
        # `diff cart.py.orig cart.py` and `diff old/cart.py new/cart.py` are both about cart.py.
        names = [name for name in (entry.old, entry.new) if name]
        found = [path for name in names for path in self._readings(name)]
        if len(found) > 1 and re.search(r"(\.orig|\.bak|\.old|~)$", entry.old):
            found.reverse()
        if not found and all(not hunk.old for hunk in entry.hunks) and entry.new:
            return None, self._new_file(entry.new)
        path = found[0] if found else self._path(self._root / _PREFIX.sub("", entry.old, count=1))
        return path, path if entry.new else None

    def _readings(self, name: str) -> list[Path]:
        """The existing file that the name stands for, with or without its first folder."""
        stripped = name.partition("/")[2] if not Path(name).is_absolute() else ""
        tails = (stripped, name) if _PREFIX.match(name) else (name, stripped)
        for path in (base / tail for tail in tails if tail for base in (self._folder, self._root)):
            if self._patched.get(path) is not None or _exists_below(path, self._root):
                return [self._path(path)]
        return []

    def _new_file(self, name: str) -> Path:
        return self._path(self._folder / (name.partition("/")[2] if _PREFIX.match(name) else name))

    def _path(self, path: Path) -> Path:
        """It keeps a link's own name, which may mark it as secret."""
        inside(path, self._root)
        return inside(path.parent, self._root) / path.name

    def _content(self, path: Path) -> bytes | None:
        if path not in self._saved:
            try:
                with path.open("rb") as file:
                    self._saved[path] = file.read(MAX_FILE_BYTES + 1)
            except (FileNotFoundError, NotADirectoryError):
                self._saved[path] = None
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        return self._patched.get(path, self._saved[path])


def _exists_below(path: Path, root: Path) -> bool:
    try:
        return inside(path, root).is_file()
    except (InputError, OSError):
        return False


def _narrow(content: bytes) -> bytes:
    """Without a BOM, and as UTF-8 if it was UTF-16, which PowerShell's `>` writes."""
    if content.startswith(_WIDE_MARKS):
        return content.decode("utf-16", "replace").encode()
    return content.removeprefix(codecs.BOM_UTF8)
