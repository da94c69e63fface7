"""Remembers what a workspace's files held, without writing anything in it or in its repository.

A file is known by the hash that git would give it, so one that git already has is not copied.
Nor is a secret file. A file is read again only when its stamp has changed. Not for two threads.
"""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable, Set
from pathlib import Path

from ai_lsp.changes.contents import read_bounded
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.hosts.sharing import SCRIPT
from ai_lsp.languages.checking import covers
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import size_limit, write_atomically
from ai_lsp.system.git import blobs, git
from ai_lsp.system.walk import Stamp, Walker, stamp_of

Manifest = dict[str, str]  # Hashes by the files' names below the root.

_MAX_COPIED_BYTES = 256 * 1024 * 1024
_FEW_FILES = 20  # Copying them costs less than asking git.


class BlobStore:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._copies, self._index = root, folder / "copies", folder / "stamps.json"
        self._settings = Settings()
        self._walker = Walker(root, self._is_tracked)
        self._known: dict[str, tuple[Stamp, str]] = {}
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            rows = json.loads(self._index.read_bytes())["files"].items()
            self._known = {name: (Stamp(*stamp), digest) for name, (stamp, digest) in rows}

    def scan(self, settings: Settings, also: Iterable[str] = ()) -> Manifest:
        """Hashes the files that the gate judges, and those of `also` even if git ignores them."""
        if settings.languages != self._settings.languages:
            self._settings, self._walker = settings, Walker(self._root, self._is_tracked)
        before = dict(self._known)
        manifest = self.hash_files({*self.listed(), *also})
        self._known = {name: row for name, row in self._known.items() if name in manifest}
        if self._known != before:
            write_atomically(self._index, json.dumps({"format": 1, "files": self._known}).encode())
        return manifest

    def listed(self) -> set[str]:
        listing = self._walker.walk()
        paths = [*listing.files, *(p for p in listing.ignored if p.name.startswith(".env"))]
        prefix = len(str(self._root / "_")) - 1  # `relative_to` would take most of a scan's time.
        return {str(path)[prefix:] for path in paths}

    def hash_files(self, names: Iterable[str]) -> Manifest:
        """Hashes those of the files that exist, and stores the contents that git lacks."""
        manifest, stale = Manifest(), dict[str, Stamp]()
        for name in names:
            if (stamp := stamp_of(f"{self._root}/{name}")) is None:
                continue
            if (known := self._known.get(name)) and known[0] == stamp:
                manifest[name] = known[1]
            else:
                stale[name] = stamp
        in_git = self._hashes_in_git() if len(stale) > _FEW_FILES else set[str]()
        room = _MAX_COPIED_BYTES
        for name, stamp in stale.items():
            is_settled = stamp.is_settled
            if (content := content_of(self._root / name)) is None:
                continue
            digest = manifest[name] = _hash(content)
            if digest not in in_git and room > 0 and may_copy(name, content):
                self.store(content)
                room -= len(content)
            if is_settled:
                self._known[name] = (stamp, digest)
        return manifest

    def store(self, content: bytes) -> str:
        if not (copy := self._copies / _hash(content)).exists():
            write_atomically(copy, content)
        return copy.name

    def load(self, digests: Iterable[str]) -> dict[str, bytes]:
        """The contents with these hashes, from our copies or from git. Lost ones are left out."""
        wanted = set(digests)
        found = {d: copy.read_bytes() for d in wanted if (copy := self._copies / d).exists()}
        if missing := wanted - found.keys():
            with contextlib.suppress(InputError):
                found |= blobs(self._root, missing, may_lack=True)
        return found

    def prune(self, digests: Set[str]) -> None:
        wanted = digests | {digest for _, digest in self._known.values()}
        for copy in self._copies.glob("*"):
            if copy.name not in wanted:
                copy.unlink(missing_ok=True)

    def _is_tracked(self, path: Path) -> bool:
        if path.as_posix().endswith(f"/{SCRIPT}"):
            return True
        is_code = covers(path, self._settings) or path.suffix == ".toml"
        return is_code or is_secret_file(path.relative_to(self._root))

    def _hashes_in_git(self) -> set[str]:
        try:
            rows = git(self._root, "ls-files", "--stage", "-z").split(b"\0")[:-1]
        except InputError:
            return set()
        return {row.split()[1].decode() for row in rows}


def content_of(path: Path) -> bytes | None:
    """The file's bytes; None if it is missing or cannot be read."""
    try:
        return read_bounded(path)
    except InputError:
        return None


def may_copy(name: str, content: bytes) -> bool:
    """Whether a copy may be stored: not of secrets, nor of agents' settings, which hold keys."""
    is_agent_setting = re.search(
        r"(^|[/\\])\.(claude|codex|gemini|cursor|mcp)\b.*(json|toml)$", name
    )
    is_secret = is_secret_file(Path(name), content[:1000].decode(errors="replace"))
    return len(content) <= size_limit(Path(name)) and not is_secret and not is_agent_setting


def _hash(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
