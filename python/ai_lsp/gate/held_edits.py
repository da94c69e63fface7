"""The texts of recently held edits, kept so that a person sees what they approve.

Secret and excluded files are kept by name only. All workspaces share one folder, so that a hold in
any of them removes the expired edits of the others.
"""

import contextlib
import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.approvals import LIFETIME_SECONDS
from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder, name_for
from ai_lsp.system.privacy import why_private
from ai_lsp.system.workspace import display_path

MAX_EDITS = 50
MAX_CHARACTERS = 2_000_000  # Of one edit, both sides of all its files together.
PRIVATE = "It is a secret or excluded file."

_FORMAT = 1


@dataclass(frozen=True)
class HeldFile:
    """One file of an edit. Names are relative to the workspace, and a text of None is no file.

    If `hidden_because` is set, both texts are None whatever the file holds.
    """

    name: str
    old_name: str
    before: str | None = None
    after: str | None = None
    hidden_because: str = ""


class HeldEdits:
    def __init__(self, root: Path) -> None:
        self._root, self._folder = root, data_folder() / "gate" / "held"

    def keep(
        self, change_id: str, changes: Sequence[FileChange], exclude: Sequence[str]
    ) -> list[HeldFile]:
        """Stores what may be shown of the changes, and returns that. It may raise `OSError`."""
        files, room = [], MAX_CHARACTERS
        for change in changes:
            name, old_name = (display_path(it, self._root) for it in (change.path, change.old_path))
            size = len(change.before or "") + len(change.after or "")
            if reason := self._why_hidden(change, exclude, fits=size <= room):
                files.append(HeldFile(name, old_name, hidden_because=reason))
            else:
                files.append(HeldFile(name, old_name, change.before, change.after))
                room -= size
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        stored = {"format": _FORMAT, "files": [asdict(file) for file in files]}
        write_atomically(self._path(change_id), json.dumps(stored).encode())
        return files

    def files(self, change_id: str) -> list[HeldFile] | None:
        """The edit's files, or None if they are no longer kept."""
        self.remove_expired()
        try:
            stored = json.loads(self._path(change_id).read_bytes())
            if stored["format"] == _FORMAT:
                return [HeldFile(**file) for file in stored["files"]]
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None

    def remove_expired(self) -> None:
        """Removes the edits that are older than an approval can be, and those beyond the limit."""
        # Another process may be removing them too.
        with contextlib.suppress(OSError):
            ages = [(time.time() - path.stat().st_mtime, path) for path in self._folder.iterdir()]
            for rank, (age, path) in enumerate(sorted(ages)):
                if rank >= MAX_EDITS or age > LIFETIME_SECONDS:
                    path.unlink(missing_ok=True)

    def _why_hidden(self, change: FileChange, exclude: Sequence[str], *, fits: bool) -> str:
        for path, text in ((change.old_path, change.before), (change.path, change.after)):
            if why_private(path, self._root, exclude, text or ""):
                return PRIVATE
        return change.unreadable or ("" if fits else "The edit is too large to keep whole.")

    def _path(self, change_id: str) -> Path:
        return self._folder / f"{name_for(self._root)}-{change_id}.json"


def changed_lines(files: Sequence[HeldFile]) -> str:
    """The numbers of added and removed lines, as in "+3 -1". Empty if no text is kept."""
    changes = (FileChange(Path(file.name), file.before, file.after) for file in files)
    hunks = [hunk for change in changes for hunk in Difference(change).hunks]
    added, removed = sum(len(it.new) for it in hunks), sum(len(it.old) for it in hunks)
    return f"+{added} -{removed}" if hunks else ""
