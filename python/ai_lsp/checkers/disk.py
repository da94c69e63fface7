"""Notices what changed on disk since the last trial.

It compares stamps instead of listening for events, because an event may arrive after the trial
that needed it. Files written too recently for their stamp to be trusted are compared by content.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from ai_lsp.system.files import MAX_FILE_BYTES
from ai_lsp.system.walk import Listing, Stamp, Walker, stamp_of


class Change(IntEnum):
    """Numbered as in the protocol."""

    CREATED = 1
    CHANGED = 2
    DELETED = 3


@dataclass(frozen=True)
class Version:
    stamp: Stamp
    digest: bytes | None  # Only while the stamp alone proves nothing.


class Disk:
    def __init__(self, root: Path, wanted: Callable[[Path], bool]) -> None:
        self.listing = Listing()
        self._walker = Walker(root, wanted)
        self._versions: dict[Path, Version] = {}
        self._visited: set[Path] = set()

    def __len__(self) -> int:
        return len(self._versions)

    def watch(self, path: Path) -> None:
        """Also follows a file or folder that the walk does not reach."""
        if path not in self._visited:
            self._visited.add(path)
            if path not in self._versions and (stamp := stamp_of(path)):
                self._versions[path] = Version(stamp, None if stamp.is_settled else _digest(path))

    def sweep(self) -> dict[Path, Change]:
        self.listing = self._walker.walk()
        changes, versions = {}, {}
        for path in (*self.listing.files, *self.listing.ignored, *self._visited):
            if path in versions or (stamp := stamp_of(path)) is None:
                continue
            known = self._versions.get(path)
            if known and known.stamp == stamp and known.digest is None:
                versions[path] = known
                continue
            is_settled = stamp.is_settled
            digest = _digest(path) if not is_settled or (known and known.digest) else None
            versions[path] = Version(stamp, None if is_settled else digest)
            if known is None:
                changes[path] = Change.CREATED
            elif known.stamp != stamp or known.digest != digest:
                changes[path] = Change.CHANGED
        changes.update(dict.fromkeys(self._versions.keys() - versions.keys(), Change.DELETED))
        self._versions = versions
        return changes


def _digest(path: Path) -> bytes:
    try:
        if path.is_dir():
            content = repr(sorted(entry.name for entry in path.iterdir())).encode()
        else:
            with path.open("rb") as file:
                content = file.read(MAX_FILE_BYTES)
    except OSError:
        content = b""
    return hashlib.sha256(content).digest()
