"""A temporary folder that a later process removes if its owner was killed.

A held lock says that the owner lives. A process id could not: containers that share the temporary
folder number their processes apart.
"""

import contextlib
import shutil
import tempfile
import time
from pathlib import Path

from filelock import FileLock

_LOCK = "owner.lock"
# A new folder exists for a moment before its lock is held.
_YOUTH_SECONDS = 60


class Scratch:
    def __init__(self, prefix: str) -> None:
        for folder in Path(tempfile.gettempdir()).glob(f"{prefix}*"):
            _remove_if_abandoned(folder)
        self.path = Path(tempfile.mkdtemp(prefix=prefix)).resolve()
        self._lock = FileLock(self.path / _LOCK, thread_local=False)
        self._lock.acquire()

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)


def _remove_if_abandoned(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Its lock is held, or it is another user's.
        if not folder.is_symlink() and time.time() - folder.stat().st_mtime > _YOUTH_SECONDS:
            with FileLock(folder / _LOCK, timeout=0):
                pass  # Windows cannot remove a file that is open.
            shutil.rmtree(folder, ignore_errors=True)
