"""A private copy of the workspace's sources, in which files can really appear and disappear.

The protocol cannot say that a file is deleted, and most servers cannot import one that exists only
as an overlay. Trials with such files are judged by a second server on this copy. Installed packages
are linked, not copied, and those that lead back into the workspace lead into the copy instead.
"""

import contextlib
import itertools
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.lsp.disk import Change, Changes
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.system.platforms import link

_MAX_COPY_BYTES = 20_000_000
_INHERITED_SETTINGS = ("pyproject.toml", "ty.toml", "package.json", "tsconfig*.json")

# For each file of the copy: the version on disk that it came from, or its own text.
Contents = Mapping[Path, object]


class TempWorkspace(PathMapper):
    def __init__(self, root: Path, folder: Path) -> None:
        super().__init__(root)
        self._folder = folder
        self._contents: dict[Path, object] = {}
        self._linked: set[Path] = set()
        self._file(root).mkdir(parents=True, exist_ok=True)
        for above in self._real_root.parents:
            for path in (found for name in _INHERITED_SETTINGS for found in above.glob(name)):
                self._copy(path)
            self._link_packages(above / "node_modules")

    def locate(self, path: Path) -> Path:
        """The whole path is repeated below the copy's folder, so `..` keeps its meaning."""
        anchor, *parts = super().locate(path).parts
        return self._folder.joinpath(_anchor_name(anchor), *parts)

    def original(self, path: Path) -> Path:
        if not path.is_relative_to(self._folder):
            return super().original(path)
        anchor, *parts = path.relative_to(self._folder).parts
        return super().original(Path(bytes.fromhex(anchor).decode(), *parts))

    def translate(self, message: str) -> str:
        anchor = Path(self._real_root.anchor)
        for spell in (str, Path.as_posix):
            copy = spell(self._folder / _anchor_name(str(anchor)))
            message = message.replace(copy, spell(anchor).rstrip("/\\"))
        return message

    def copy_of(self, target: Path) -> Path | None:
        """Where a resolved path inside the workspace lies in the copy."""
        return self.locate(target) if target.is_relative_to(self._real_root) else None

    def new_folder(self) -> Path:
        """An empty folder beside the copy, which is removed with it."""
        return Path(tempfile.mkdtemp(dir=self._folder))

    def update(self, contents: Contents) -> Changes:
        """Makes the copy hold exactly these files, and says what that changed."""
        changes: Changes = []
        spellings = set(map(str, contents))  # On Windows, paths compare without case.
        for path in [path for path in self._contents if str(path) not in spellings]:
            del self._contents[path]
            changes += [(gone, Change.DELETED) for gone in self._remove(path)]
        for path, version in contents.items():
            if (known := self._contents.get(path)) is version or known == version:
                continue
            changes += [(folder, Change.CREATED) for folder in self._missing_folders(path)]
            self._copy(path, version if isinstance(version, str) else None)
            self._contents[path] = version
            changes.append((path, Change.CREATED if known is None else Change.CHANGED))
        for folder in {self._root, *(path.parent for path, _ in changes)} - self._linked:
            self._link_packages(folder / "node_modules")
            self._linked.add(folder)
        return changes

    def remove(self) -> None:
        shutil.rmtree(_unlimited(self._folder), ignore_errors=True)

    def _file(self, path: Path) -> Path:
        """For our own reading and writing. The servers cope with long paths by themselves."""
        return _unlimited(self.locate(path))

    def _missing_folders(self, path: Path) -> list[Path]:
        missing = itertools.takewhile(lambda above: not self._file(above).exists(), path.parents)
        return sorted(missing)

    def _copy(self, path: Path, text: str | None = None) -> None:
        if self._is_linked(path):
            return
        copy = self._file(path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        before = copy.stat().st_mtime_ns if copy.exists() else 0
        copy.unlink(missing_ok=True)  # Never write through a link.
        if text is not None or is_secret_file(path):
            copy.write_bytes((text or "").encode(errors="replace"))
        else:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                if path.stat().st_size <= _MAX_COPY_BYTES:
                    shutil.copyfile(path, copy)
        if before and copy.exists() and copy.stat().st_mtime_ns <= before:
            os.utime(copy, ns=(before, before + 1_000_000))  # ty reads a file anew by its time.

    def _remove(self, path: Path) -> list[Path]:
        """The file, and the folders that it leaves empty: Python would import even those."""
        if self._is_linked(path):
            return []
        self._file(path).unlink(missing_ok=True)
        removed = [path]
        with contextlib.suppress(OSError):
            for folder in path.parents:
                if folder == self._root:
                    break
                self._file(folder).rmdir()
                removed.append(folder)
        return removed

    def _is_linked(self, path: Path) -> bool:
        """Whether a write here could go through a package's link, into the user's own folder."""
        folder = self._file(path).parent
        return folder.resolve() != folder

    def _link_packages(self, folder: Path) -> None:
        for entry in folder.iterdir() if folder.is_dir() else ():
            real = entry.resolve()
            if entry.name.startswith("@"):
                self._link_packages(entry)
            elif real.is_relative_to(self._real_root) and "node_modules" not in real.parts:
                link(self._file(entry), self.locate(real), to_folder=True)
            else:
                link(self._file(entry), real)


def extended(path: PureWindowsPath) -> str:
    """The spelling of an absolute path to which Windows' limit of 260 characters does not apply."""
    name = str(path)
    if name.startswith("\\\\?\\"):
        return name
    return "\\\\?\\" + (f"UNC{name[1:]}" if name.startswith("\\\\") else name)


def _unlimited(path: Path) -> Path:
    return Path(extended(path)) if isinstance(path, PureWindowsPath) else path


def _anchor_name(anchor: str) -> str:
    """A folder's name for `/`, a drive or a share."""
    return anchor.encode().hex()
