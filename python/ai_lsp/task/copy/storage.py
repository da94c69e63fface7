"""The folder of one copy. It is locked while in use, so that abandoned ones can be swept."""

import contextlib
import os
from pathlib import Path

from filelock import FileLock, Timeout

from ai_lsp.system.folders import data_folder
from ai_lsp.system.mirror import delete, is_folder


class Storage:
    def __init__(self) -> None:
        copies = data_folder().resolve() / "copies"
        copies.mkdir(mode=0o700, parents=True, exist_ok=True)
        _sweep(copies)
        self.folder = copies / os.urandom(6).hex()
        self._lock = _lock_of(self.folder)
        self._lock.acquire()
        self.folder.mkdir()

    def remove(self) -> None:
        _discard(self.folder, self._lock)


def _sweep(copies: Path) -> None:
    for folder in filter(is_folder, list(copies.iterdir())):
        lock = _lock_of(folder)
        with contextlib.suppress(Timeout):
            lock.acquire(blocking=False)
            _discard(folder, lock)


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _discard(folder: Path, lock: FileLock) -> None:
    with contextlib.suppress(OSError):  # What is still in use falls to a later sweep.
        delete(folder)
    lock.release()
    with contextlib.suppress(OSError):
        Path(lock.lock_file).unlink()
