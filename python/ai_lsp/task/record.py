"""What is kept of a task. Each file is replaced whole, so a killed task leaves a usable one."""

import os
import time
from pathlib import Path

from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder

_FORMAT = 1


class Record:
    def __init__(self) -> None:
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        self.folder = data_folder() / "tasks" / f"v{_FORMAT}" / name
        self.patch_path = self.folder / "changes.patch"

    def save_patch(self, patch: bytes) -> None:
        if patch:
            self._save(self.patch_path, patch)
        else:
            self.patch_path.unlink(missing_ok=True)

    def save_evidence(self, evidence: str) -> Path:
        self._save(path := self.folder / "evidence.txt", evidence.encode(errors="replace"))
        return path

    def _save(self, path: Path, content: bytes) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, content)
