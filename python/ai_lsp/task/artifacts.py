"""Saves a task's patch and evidence. Each is replaced whole, to survive a killed task."""

import contextlib
import os
import time
from pathlib import Path

from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder

KEPT_DAYS = 90

_FORMAT = 1
_PATCH, _EVIDENCE = "changes.patch", "evidence.txt"


class Artifacts:
    def __init__(self) -> None:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        self.folder = _tasks_folder() / name
        self.patch_path = self.folder / _PATCH

    def save_patch(self, patch: bytes) -> None:
        if patch:
            self._save(self.patch_path, patch)
        else:
            self.patch_path.unlink(missing_ok=True)

    def save_evidence(self, evidence: str) -> Path:
        self._save(path := self.folder / _EVIDENCE, evidence.encode(errors="replace"))
        return path

    def _save(self, path: Path, content: bytes) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, content)


def remove_expired() -> list[Path]:
    """Deletes old tasks' folders, unless the user has added a file. Returns their patches."""
    removed, limit = [], time.time() - KEPT_DAYS * 24 * 60 * 60
    for folder in sorted(_tasks_folder().glob("*")):
        with contextlib.suppress(OSError):  # Another task may be at it too.
            files = list(folder.iterdir())
            is_ours = all(file.name in (_PATCH, _EVIDENCE) for file in files)
            if is_ours and all(each.stat().st_mtime < limit for each in (folder, *files)):
                for file in files:
                    file.unlink()
                    if file.name == _PATCH:
                        removed.append(file)
                folder.rmdir()
    return removed


def _tasks_folder() -> Path:
    return data_folder() / "tasks" / f"v{_FORMAT}"
