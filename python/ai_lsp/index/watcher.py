"""Tells when something that the index may hold changes on disk."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path

from watchfiles import watch

from ai_lsp.index.digest import is_source

# Linux spends one of a user's limited watches on each folder. Other systems watch a whole tree.
_WATCHES_TREES = sys.platform != "linux"
_MOST_FOLDERS = 4_000
_STEP_MS = 200
_LONGEST_RETRY_SECONDS = 120


class Watcher:
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._watched: list[str] = []
        self._folders: set[str] = set()
        self._stop = threading.Event()
        self._retry_seconds = 1

    def follow(self, folders: list[str]) -> None:
        """Watches these, the root first, in place of the earlier ones."""
        self._folders = set(folders)
        wanted = folders[: 1 if _WATCHES_TREES else _MOST_FOLDERS]
        if wanted != self._watched or self._stop.is_set():
            self._stop.set()
            self._watched, self._stop = wanted, threading.Event()
            threading.Thread(target=self._watch, args=(wanted, self._stop), daemon=True).start()

    def _watch(self, folders: list[str], stop: threading.Event) -> None:
        steps = watch(
            *folders,
            watch_filter=None,
            step=_STEP_MS,
            stop_event=stop,
            rust_timeout=1_000,
            yield_on_timeout=True,
            force_polling=False,
            recursive=_WATCHES_TREES,
            ignore_permission_denied=True,
        )
        try:
            for step, changes in enumerate(steps):
                self._retry_seconds = 1
                if any(path in self._folders and kind.name != "modified" for kind, path in changes):
                    break  # A folder that was deleted and made again has lost its watch.
                # The first step covers what changed before the watch began.
                if step == 0 or any(self._matters(Path(path)) for _, path in changes):
                    self._on_change()
        except (OSError, RuntimeError):  # A folder has gone, or the system is out of watches.
            self._retry_seconds = min(2 * self._retry_seconds, _LONGEST_RETRY_SECONDS)
        if not stop.wait(self._retry_seconds):
            stop.set()
            self._on_change()

    def _matters(self, path: Path) -> bool:
        if str(path.parent) not in self._folders:
            return False
        return is_source(path) or path.name == ".gitignore" or path.is_dir()
