"""A temporary folder that a later process removes if its owner was killed.

A held lock says that the owner lives. A process id could not: containers that share the temporary
folder number their processes apart.
"""

import contextlib
import os
import tempfile
from pathlib import Path

from filelock import FileLock

from ai_lsp.system.mirror import delete
from ai_lsp.system.platforms import is_folder


class Scratch:
    """A new folder in `parent`, or else in the system's temporary folder."""

    def __init__(self, prefix: str, parent: Path | None = None) -> None:
        parent = (parent or Path(tempfile.gettempdir())).resolve()
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in filter(is_folder, list(parent.glob(f"{prefix}*"))):
            with contextlib.suppress(OSError):  # Its lock is held, or it is another user's.
                _discard(folder, _lock(folder))
        self.path = parent / f"{prefix}{os.urandom(6).hex()}"
        self._lock = _lock(self.path)
        self.path.mkdir(mode=0o700)

    def remove(self) -> None:
        _discard(self.path, self._lock)


def _lock(folder: Path) -> FileLock:
    lock = FileLock(f"{folder}.lock", thread_local=False)
    lock.acquire(blocking=False)
    return lock


def _discard(folder: Path, lock: FileLock) -> None:
    with contextlib.suppress(OSError):  # What is still in use falls to a later process.
        delete(folder)
    lock.release()
    with contextlib.suppress(OSError):
        Path(lock.lock_file).unlink()
