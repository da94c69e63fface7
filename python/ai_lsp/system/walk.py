"""Lists a workspace's files, as often as needed and at a bounded cost.

A folder is read again only when it or a .gitignore above it has changed. Installed packages,
environments, hidden tool folders and links to folders are never entered.
"""

import math
import os
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from ai_lsp.domain.errors import InputError
from ai_lsp.system import git
from ai_lsp.system.files import content_of
from ai_lsp.system.platforms import is_folder

MAX_ENTRIES = 100_000
_MAX_IGNORED_ENTRIES = 5_000
# The coarsest common file system, FAT, keeps time in steps of two seconds.
CLOCK_STEP_NS = 2_000_000_000

_PACKAGE_FOLDERS = frozenset({"node_modules", "bower_components", "site-packages", "__pycache__"})
_TOOL_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".jj", ".cache", ".local", ".npm", ".yarn", ".pnpm-store", ".cargo"}
    | {".rustup", ".pyenv", ".nvm", ".tox", ".nox", ".hypothesis", ".gradle", ".terraform"}
    | {".mypy_cache", ".pytest_cache", ".ruff_cache", ".vscode-server", ".Trash"}
)
_BARRED = _PACKAGE_FOLDERS | _TOOL_FOLDERS
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]  # Each with its folder, the outermost first.


class Stamp(NamedTuple):
    """What the file system tells about a file's version."""

    modified_ns: int
    changed_ns: int
    size: int
    inode: int

    @property
    def is_settled(self) -> bool:
        """Whether it is old enough that any further write must give another stamp."""
        now = time.time_ns()
        return min(abs(now - self.changed_ns), abs(now - self.modified_ns)) > CLOCK_STEP_NS


def stamp_of(path: Path | str) -> Stamp | None:
    try:
        found = os.stat(path)  # noqa: PTH116 - pathlib would double the cost of a walk.
    except (OSError, ValueError):
        return None
    return Stamp(found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino)


@dataclass
class Listing:
    """A walk's files. `ignored` is a bounded share of what git ignores, like generated code."""

    files: list[Path] = field(default_factory=list)
    ignored: list[Path] = field(default_factory=list)
    is_complete: bool = True
    folders: list[str] = field(default_factory=list)  # Those read and not ignored.
    forced: frozenset[Path] = frozenset()  # The files that git tracks against a .gitignore.


def walk(root: Path, wanted: Callable[[Path], bool] = lambda _: True) -> Listing:
    return Walker(root, wanted).walk()


class Walker:
    """Walks breadth first, so that a limit cuts off the deepest files. Not for two threads."""

    def __init__(
        self,
        root: Path,
        wanted: Callable[[Path], bool] = lambda _: True,
        limit: int = MAX_ENTRIES,
        *,
        reads_info_exclude: bool = False,
    ) -> None:
        """What judges an edit must not read `.git/info/exclude`: no diff shows a change to it."""
        self._root, self._wanted, self._limit = root, wanted, limit
        self._folders: dict[str, _Folder] = {}
        self._info_exclude = root / ".git" / "info" / "exclude" if reads_info_exclude else None
        self._excluded: tuple[bytes, _Rules] = (b"", ())
        self._forced: tuple[object, list[Path]] = (None, [])

    def walk(self, seconds: float = math.inf) -> Listing:
        """Lists the files. After `seconds`, folders never read before wait for the next walk."""
        deadline = time.monotonic() + seconds
        listing, seen = Listing(), dict[str, _Folder]()
        kept = deque[tuple[str, _Rules | None]]([(str(self._root), self._outer_rules())])
        ignored = deque[tuple[str, _Rules | None]]()
        for queue, budget in ((kept, self._limit), (ignored, _MAX_IGNORED_ENTRIES)):
            while queue and budget > 0:
                path, rules = queue.popleft()
                if path not in self._folders and time.monotonic() > deadline:
                    if rules is not None:
                        listing.is_complete = False
                    continue
                folder = seen[path] = self._folder(path, rules)
                budget -= folder.size + 1
                if rules is not None:
                    listing.folders.append(path)
                listing.files += folder.files
                listing.ignored += folder.ignored_files
                kept.extend((child, folder.rules) for child in folder.folders)
                ignored.extend((child, None) for child in folder.ignored_folders)
        if kept:
            listing.is_complete = False
        self._folders = seen
        if forced := self._tracked_though_ignored():
            listing.files = list(dict.fromkeys([*listing.files, *filter(Path.is_file, forced)]))
            listing.ignored = sorted(set(listing.ignored).difference(forced))
            listing.forced = frozenset(forced)
        return listing

    def keeps(self, path: Path) -> bool:
        """Whether the last walk would have listed this file, had it existed."""
        if path in self._forced[1]:
            return True
        below = path
        for parent in path.parents:
            if folder := self._folders.get(str(parent)):
                is_unread = below != path and below.exists()
                is_barred = not _BARRED.isdisjoint(path.relative_to(parent).parts)
                return self._wanted(path) and not (
                    is_unread or is_barred or folder.ignores(str(path))
                )
            below = parent
        return False

    def _tracked_though_ignored(self) -> list[Path]:
        """What `git add --force` added. Git is asked again when its index or a rule has changed."""
        rules = [folder.own_rules for folder in self._folders.values() if folder.own_rules]
        index = stamp_of(_git_index(self._root)) if rules else None
        if index is None:
            self._forced = (None, [])
        elif self._forced[0] != (index, rules):
            asked = (
                "ls-files",
                "-z",
                "--cached",
                "--ignored",
                "--exclude-per-directory=.gitignore",
            )
            try:
                found = [Path(name) for name in git.names(git.git(self._root, *asked))]
            except InputError:
                found = []
            paths = (self._root / name for name in found if _BARRED.isdisjoint(name.parts))
            self._forced = ((index, rules), list(filter(self._wanted, paths))[: self._limit])
        return self._forced[1]

    def _outer_rules(self) -> _Rules:
        """The clone's own patterns. While they are the same, so is the object."""
        content = content_of(self._info_exclude) if self._info_exclude else b""
        if content != self._excluded[0]:
            self._excluded = (content, (_rule(str(self._root), content),))
        return self._excluded[1]

    def _folder(self, path: str, inherited: _Rules | None) -> "_Folder":
        """Reads a folder, unless it is unchanged. `inherited` is None inside an ignored one."""
        known, stamp = self._folders.get(path), stamp_of(path)
        if known and known.is_current(stamp, inherited):
            return known
        folder = _Folder(stamp if stamp and stamp.is_settled else None, inherited, inherited)
        try:
            with os.scandir(path) as found:
                entries = sorted(found, key=lambda entry: entry.name)
        except OSError:
            return folder
        names = {entry.name for entry in entries}
        if path != str(self._root) and names & _ENVIRONMENT_MARKS:
            folder.rules = None
            return folder
        if ".gitignore" in names:
            folder.read_rules(path, known)
        for entry in entries:
            folder.add(entry, self._wanted)
        return folder


@dataclass
class _Folder:
    stamp: Stamp | None
    inherited: _Rules | None
    rules: _Rules | None
    own_rules: tuple[Path, bytes] | None = None
    size: int = 0
    files: list[Path] = field(default_factory=list)
    ignored_files: list[Path] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    ignored_folders: list[str] = field(default_factory=list)

    def is_current(self, stamp: Stamp | None, inherited: _Rules | None) -> bool:
        if stamp is None or stamp != self.stamp or inherited is not self.inherited:
            return False
        return self.own_rules is None or content_of(self.own_rules[0]) == self.own_rules[1]

    def read_rules(self, path: str, before: "_Folder | None") -> None:
        if self.inherited is None:
            return
        file = Path(path, ".gitignore")
        self.own_rules = (file, content_of(file))
        if before and before.own_rules == self.own_rules and before.inherited is self.inherited:
            self.rules = before.rules  # The same object, so the folders below stay current.
            return
        self.rules = (*self.inherited, _rule(path, self.own_rules[1]))

    def add(self, entry: os.DirEntry[str], wanted: Callable[[Path], bool]) -> None:
        self.size += 1
        if entry.is_dir(follow_symlinks=False) and is_folder(entry):
            if entry.name not in _BARRED:
                is_ignored = self.ignores(entry.path + "/")
                (self.ignored_folders if is_ignored else self.folders).append(entry.path)
        elif wanted(path := Path(entry.path)) and _is_file(entry):
            (self.ignored_files if self.ignores(entry.path) else self.files).append(path)

    def ignores(self, path: str) -> bool:
        if self.rules is None:
            return True
        for folder, spec in reversed(self.rules):
            if (ruling := spec.check_file(path.removeprefix(folder)).include) is not None:
                return ruling
        return False


def _git_index(root: Path) -> Path:
    """The path of git's index. In a submodule or a work tree, `.git` names the real folder."""
    folder = os.fsdecode(content_of(root / ".git")).removeprefix("gitdir:").strip()
    return root / (folder or ".git") / "index"


def _rule(folder: str, content: bytes) -> tuple[str, GitIgnoreSpec]:
    lines = content.decode("utf-8-sig", "replace").splitlines()
    return folder.rstrip(os.sep) + os.sep, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))


def _is_file(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_file()
    except OSError:  # A link that leads in a circle.
        return False


def _is_pattern(line: str) -> bool:
    """Whether pathspec takes the line. Git passes over a malformed one, where pathspec raises."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True
