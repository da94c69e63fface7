"""Decides which of the original's files a copy gets. Names start at the repository's top."""

import contextlib
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.languages.toolchain import any_of, gathered
from ai_lsp.system.files import content_of
from ai_lsp.system.git import git, names
from ai_lsp.system.privacy import why_private

MAX_FILES = 100_000
MAX_BYTES = 2 * 1024**3
_MAX_IGNORED_ENTRIES = 20_000  # In each ignored folder.

CACHES = gathered(lambda each: each.caches, ".cache")
_NOT_SOURCE_MARKS = gathered(lambda each: each.environment_marks, "CACHEDIR.TAG")
_BUILT_CODE = any_of(lambda each: each.built_code, r"\.(so|dylib|dll|mo|wasm)$")


@dataclass
class Inventory:
    """The files to copy. `generated` is code that git ignores but tests may import."""

    files: list[str] = field(default_factory=list)
    generated: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    private_ignores: bytes = b""


def take_inventory(top: Path, root: Path, exclude: Sequence[str]) -> Inventory:
    listed = dict.fromkeys(_listed(top, root))
    if not any(path.is_relative_to(root) for path in listed):
        raise InputError(f"{root} has no files, or git ignores all of them.")
    if len(listed) > MAX_FILES:
        raise InputError(f"A task can copy {MAX_FILES:,} files, and {top} has more.")
    inventory, size = Inventory(private_ignores=_private_ignores(top)), 0
    for path in (*listed, *_ignored(top, root)):
        name = path.relative_to(top).as_posix()
        if why_private(path, root if path.is_relative_to(root) else top, exclude, _head(path)):
            inventory.withheld.append(name)
        elif path in listed or _BUILT_CODE.search(name):
            (inventory.files if path in listed else inventory.generated).append(name)
            size += path.lstat().st_size
    if size > MAX_BYTES:
        raise InputError(f"A task can copy 2 GB, and {top} has more. Add data to `exclude`.")
    return inventory


def _listed(repository: Path, root: Path) -> Iterator[Path]:
    """Tracked files, and below `root` the untracked ones. Submodules count as folders."""
    found = names(git(repository, "ls-files", "-z", "--cached"))
    if scope := _scope(repository, root):
        excluded = (f"--exclude={name}/" for name in CACHES)
        others = ("ls-files", "-z", "--others", "--exclude-standard", *excluded, "--", scope)
        untracked = names(git(repository, *others))
        marks = (name.rpartition("/") for name in untracked)
        foreign = tuple(f"{at}/" for at, _, name in marks if at and name in _NOT_SOURCE_MARKS)
        found += [name for name in untracked if not name.startswith(foreign)]
    for path in (repository / name for name in found):
        if _is_file_or_link(path):
            yield path
        elif (path / ".git").exists():
            yield from _listed(path, root)


def _scope(repository: Path, root: Path) -> str | None:
    if root != repository and root.is_relative_to(repository):
        return f":(literal){root.relative_to(repository).as_posix()}"
    return "." if repository.is_relative_to(root) else None


def _ignored(top: Path, root: Path) -> Iterator[Path]:
    """The ignored files of the whole repository, or of `root` alone if that is a home folder."""
    scope = _scope(top, root if Path.home().is_relative_to(top) else top) or "."
    ignored = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    entries = {top / name for name in names(git(top, *ignored, "--", scope))}
    for path in sorted(entry for entry in entries if entries.isdisjoint(entry.parents)):
        if _is_file_or_link(path):
            yield path
        elif _may_hold_source(path):
            yield from _files_in(path)


def _files_in(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if _may_hold_source(Path(parent, name))]
        found += (Path(parent, name) for name in files)
        if len(found) > _MAX_IGNORED_ENTRIES:
            return []
    return list(filter(_is_file_or_link, found))


def _may_hold_source(folder: Path) -> bool:
    is_foreign = any(os.path.lexists(folder / mark) for mark in (*_NOT_SOURCE_MARKS, ".git"))
    return not (is_foreign or folder.name in CACHES or folder.name.startswith("."))


def _is_file_or_link(path: Path) -> bool:
    try:
        mode = path.lstat().st_mode
    except OSError:
        return False
    return stat.S_ISREG(mode) or stat.S_ISLNK(mode)


def _head(path: Path) -> str:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(1000).decode(errors="replace")
    return ""


def _private_ignores(top: Path) -> bytes:
    path = top / os.fsdecode(git(top, "rev-parse", "--git-path", "info/exclude").rstrip(b"\r\n"))
    return content_of(path)
