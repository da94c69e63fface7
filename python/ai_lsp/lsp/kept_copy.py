"""A copy of the workspace that stays in one place between runs, so that a checker's cache holds."""

import asyncio
import contextlib
import os
import shutil
import time
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from filelock import AsyncFileLock

from ai_lsp.domain.edits import Overlay
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.lsp.temp_workspace import TempWorkspace
from ai_lsp.system.files import MAX_FILE_BYTES
from ai_lsp.system.folders import data_folder, name_for
from ai_lsp.system.walk import walk

_KEPT_SECONDS = 14 * 24 * 3600
_SECOND_NS = 10**9


class KeptCopy(TempWorkspace):
    """`cache` is a folder for what checkers keep between runs."""

    def __init__(self, root: Path, home: Path) -> None:
        self.cache = home / "cache"
        self._leftovers = _sweep(home / "files")
        super().__init__(root, home / "files")

    def fill(self, paths: Iterable[Path], overlay: Overlay) -> None:
        """Makes the copy hold these files alone. One that is as it was keeps its time."""
        contents: dict[Path, object] = dict.fromkeys(paths, True) | dict(overlay)
        self.update({path: version for path, version in contents.items() if version is not None})
        for file in self._leftovers:
            file.unlink()
            with contextlib.suppress(OSError):  # Python would import even an empty folder.
                os.removedirs(file.parent)

    def _copy(self, path: Path, text: str | None = None) -> None:
        if self._is_linked(path):
            return
        content = (text or "").encode(errors="replace")
        if text is None and not is_secret_file(path):
            with contextlib.suppress(OSError):
                content = path.read_bytes() if path.stat().st_size <= MAX_FILE_BYTES else b""
        copy = self._file(path)
        self._leftovers.discard(self.locate(path))
        before = copy.stat().st_mtime_ns if copy.exists() else 0
        if before and copy.read_bytes() == content:
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
        # mypy tells a file's versions apart by whole seconds.
        moment = max(time.time_ns(), before + _SECOND_NS)
        os.utime(copy, ns=(moment, moment))


@contextlib.asynccontextmanager
async def kept_copy(
    root: Path, sources: Iterable[Path], overlay: Overlay
) -> AsyncIterator[KeptCopy]:
    """Holds the copy, with `overlay`, the `sources` and every file that git does not ignore."""
    home = (data_folder() / "builds" / name_for(root)).resolve()

    def fill() -> KeptCopy:
        home.touch()
        for other in home.parent.iterdir():
            if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
        copy = KeptCopy(root, home)
        copy.fill([*sources, *walk(root).files], overlay)
        return copy

    try:
        home.mkdir(0o700, parents=True, exist_ok=True)
        async with AsyncFileLock(home / "lock"):
            filling = asyncio.ensure_future(asyncio.to_thread(fill))
            try:
                yield await asyncio.shield(filling)
            finally:
                await asyncio.wait([filling])  # A thread cannot be cancelled, so it keeps the lock.
    except OSError as error:
        raise CheckerError(f"Cannot copy the workspace to {home}: {error}.") from error


def _sweep(folder: Path) -> set[Path]:
    """Removes the links to installed packages, which may be stale, and returns the files."""
    files = set()
    for entry in folder.iterdir() if folder.is_dir() else ():
        if entry.is_symlink() or (entry.is_dir() and entry.resolve() != entry):
            entry.unlink()
        elif entry.is_dir():
            files |= _sweep(entry)
            with contextlib.suppress(OSError):
                entry.rmdir()
        else:
            files.add(entry)
    return files
