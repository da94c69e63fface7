"""Notices what changed on disk since the last trial.

It compares stamps instead of listening for events, because an event may arrive after the trial
that needed it. Files written too recently for their stamp to be trusted are compared by content.
"""

import functools
import hashlib
import math
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.notebooks import is_notebook, script_of
from ai_lsp.lsp.names import is_nameable, require_nameable
from ai_lsp.system.files import read_text, size_limit
from ai_lsp.system.walk import Listing, Stamp, Walker, stamp_of

_FEW_FILES = 300
_MAX_OUTSIDE_ENTRIES = 2_000
_MAX_REMEMBERED_TEXTS = 2_000
# Ghost text spends at most one part in this many on looking at a large workspace's disk.
_URGENT_THRIFT = 20
_URGENT_WALK_SECONDS = 1.0


class Change(Enum):
    CREATED = auto()
    CHANGED = auto()
    DELETED = auto()
    DISGUISED = auto()  # Changed under the same modification time, which some servers go by.


Changes = list[tuple[Path, Change]]


@dataclass(frozen=True)
class _Version:
    stamp: Stamp
    digest: bytes | None  # Only while the stamp alone proves nothing.
    token: object = field(default_factory=object)  # The same for as long as the content is.


@dataclass(frozen=True)
class Scan:
    listings: list[Listing]
    stamps: dict[Path, Stamp | None]  # Of every file in them.
    seconds: float


class Disk:
    """Only `scan` and `content_hashes` may run in a thread."""

    def __init__(self, root: Path, wanted: Callable[[Path], bool]) -> None:
        self.listing = Listing()  # Of the root.
        self.walked: dict[Path, object] = {}  # Every file found, with a token for its version.
        self._root = root
        self._wanted: Callable[[Path], bool] = lambda path: wanted(path) and is_nameable(path)
        self._walkers = {root: Walker(root, self._wanted)}
        self._versions: dict[Path, _Version] = {}
        self._watched: set[Path] = set()
        self._folders = {root, *root.parents}
        self._hashes: dict[Path, tuple[object, int]] = {}  # Each with its version's token.
        self._sweep_seconds = math.inf
        self._swept_at = 0.0

    @property
    def is_small(self) -> bool:
        """Whether a sweep is quicker than handing it to a thread."""
        return self._sweep_seconds < 0.005

    @property
    def was_just_swept(self) -> bool:
        """Whether a sweep is dear, and the last one is recent for its price."""
        age = time.monotonic() - self._swept_at
        return len(self.walked) > _FEW_FILES and age < self._sweep_seconds * _URGENT_THRIFT

    def read(self, path: Path) -> str | None:
        """The file's text, which is followed from now on; None if there is no such file."""
        if path not in self.walked and is_nameable(path) and stamp_of(path):
            self.watch(path)
        return cached_text(path)

    def content_hashes(self, wanted: Callable[[Path], bool]) -> dict[Path, int]:
        """A hash of the text of each walked file that is wanted."""
        hashes = {}
        for path, token in self.walked.items():
            if wanted(path):
                known = self._hashes.get(path)
                if known is None or known[0] is not token:
                    text = readable_text(path)
                    known = self._hashes[path] = (token, hash(token if text is None else text))
                hashes[path] = known[1]
        return hashes

    def is_watched(self, path: Path) -> bool:
        return path in self._watched

    def watch(self, path: Path) -> None:
        """Also follows a file or folder that no walk reaches."""
        if path not in self.walked and path not in self._watched:
            self._watched.add(path)
            if stamp := stamp_of(path):
                self._versions[path] = _Version(stamp, None if stamp.is_settled else _digest(path))

    def include(self, folder: Path) -> None:
        """Also walks the project of a file outside the workspace."""
        if folder not in self._walkers and not folder.is_relative_to(self._root):
            self._walkers[folder] = Walker(folder, self._wanted, _MAX_OUTSIDE_ENTRIES)

    def scan(self, *, urgent: bool) -> Scan:
        began = time.thread_time()
        seconds = _URGENT_WALK_SECONDS if urgent else math.inf
        listings = [walker.walk(seconds) for walker in list(self._walkers.values())]
        found = (path for listing in listings for path in (*listing.files, *listing.ignored))
        stamps = {path: stamp_of(path) for path in found}
        return Scan(listings, stamps, time.thread_time() - began)

    def changes_in(self, scan: Scan) -> Changes:
        """What has changed since the last scan, which this one replaces."""
        found = scan.stamps
        for path in self._watched.intersection(found):  # Read before any walk had come upon it.
            self._watched.remove(path)
            self._versions.pop(path, None)
        changes: Changes = []
        versions = {}
        for path, stamp in (*found.items(), *((path, stamp_of(path)) for path in self._watched)):
            if stamp:
                known = self._versions.get(path)
                if known and known.digest is None and known.stamp == stamp:
                    versions[path] = known
                else:
                    versions[path], change = _compare(path, stamp, known)
                    changes += [(path, change)] if change else []
        gone = self._versions.keys() - versions.keys()
        changes += [(path, Change.DELETED) for path in gone]
        changes = self._with_folders(changes, versions) if changes else changes
        self.listing, self._versions = scan.listings[0], versions
        self.walked = {path: versions[path].token for path in found if path in versions}
        self._sweep_seconds, self._swept_at = scan.seconds, time.monotonic()
        return changes

    def _with_folders(self, changes: Changes, files: Iterable[Path]) -> Changes:
        """ty remembers what a folder lists, so it must hear of folders that come and go."""
        touched = {path.parent for path, _ in changes}
        touched.update(*(folder.parents for folder in list(touched)))
        present = {folder for folder in touched if folder.exists()}
        # One in which nothing is as it was may have been removed and made again, as git does.
        renewed = present - _holding(set(files).difference(path for path, _ in changes))
        renewed = {folder for folder in renewed if self._root in folder.parents}
        created = [(it, Change.CREATED) for it in sorted(renewed | (present - self._folders))]
        self._folders = (self._folders - touched) | present
        return [*created, *changes, *((folder, Change.DELETED) for folder in touched - present)]


def cached_text(path: Path) -> str | None:
    """The file's text, a notebook's script, or None for no file. It is safe in any thread."""
    stamp = stamp_of(path)
    if stamp is None:
        return None
    return _remembered_text(path, stamp) if stamp.is_settled else _text(path)


def readable_text(path: Path) -> str | None:
    """The same, but None also for a file that is no text."""
    try:
        return cached_text(path)
    except InputError:
        return None


@functools.lru_cache(maxsize=_MAX_REMEMBERED_TEXTS)
def _remembered_text(path: Path, stamp: Stamp) -> str | None:
    return _text(path)


def _text(path: Path) -> str | None:
    if not path.is_file():
        return None
    require_nameable(path)
    return script_of(read_text(path), path.name) if is_notebook(path) else read_text(path)


def _holding(files: Iterable[Path]) -> set[Path]:
    """Every folder above these files."""
    folders = set(map(Path, set(map(os.path.dirname, files))))  # Strings are far cheaper.
    return folders.union(*(folder.parents for folder in folders))


def _compare(path: Path, stamp: Stamp, known: _Version | None) -> tuple[_Version, Change | None]:
    is_settled = stamp.is_settled
    digest = _digest(path) if not is_settled or (known and known.digest) else None
    version = _Version(stamp, None if is_settled else digest)
    if known is None:
        return version, Change.CREATED
    if known.digest is not None and known.digest == digest and known.stamp == stamp:
        return _Version(stamp, version.digest, known.token), None
    is_disguised = known.stamp.modified_ns == stamp.modified_ns
    return version, Change.DISGUISED if is_disguised else Change.CHANGED


def _digest(path: Path) -> bytes:
    try:
        if path.is_dir():
            content = repr(sorted(entry.name for entry in path.iterdir())).encode()
        else:
            with path.open("rb") as file:
                content = file.read(size_limit(path))
    except OSError:
        content = b""
    return hashlib.sha256(content).digest()
