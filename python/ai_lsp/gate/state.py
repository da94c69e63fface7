"""Small files that several processes share, kept for each workspace and outside it."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock

from ai_lsp.domain.errors import AiLspError
from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder, name_for

Row = dict[str, Any]

_FORMAT = 1
_LOCK_SECONDS = 10


class StateFile:
    """A list of rows. A file that is damaged, or of another format, counts as empty."""

    def __init__(self, root: Path, name: str) -> None:
        self.path = data_folder() / "gate" / name_for(root) / f"{name}.json"

    def read(self) -> list[Row]:
        try:
            stored = json.loads(self.path.read_bytes())
            return list(stored["rows"]) if stored["format"] == _FORMAT else []
        except (OSError, ValueError, KeyError, TypeError):
            return []

    @contextlib.contextmanager
    def edit(self) -> Iterator[list[Row]]:
        """The rows, to be changed in place while other writers wait."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
                rows = self.read()
                yield rows
                write_atomically(self.path, json.dumps({"format": _FORMAT, "rows": rows}).encode())
        except OSError as error:
            raise AiLspError(f"Cannot write {self.path}: {error.strerror or error}.") from error
