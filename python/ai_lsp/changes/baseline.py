"""What the work tree or the index has changed since a commit, submodules included."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ai_lsp.changes.contents import change_between, read_bounded
from ai_lsp.changes.history import resolve, tree_of
from ai_lsp.changes.notebooks import as_script
from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange, Overlay, overlays_of
from ai_lsp.domain.errors import InputError
from ai_lsp.system.git import blobs, git, names
from ai_lsp.system.platforms import exists_in_other_case

MAX_CHANGED_FILES = 5_000

_REGULAR_FILE, _SUBMODULE = "100", "160"  # How their modes begin.
_NOT_THE_PROJECT = ("node_modules/", "site-packages/", "__pycache__/", ".venv/")


class _Entry(NamedTuple):
    """What a tree or the index has under a name."""

    mode: str
    id: str

    def id_if(self, kind: str) -> str | None:
        return self.id if self.mode.startswith(kind) else None


_Sides = dict[str, tuple[_Entry, _Entry]]


def changes_since_commit(root: Path, ref: str = "HEAD") -> list[FileChange]:
    """Staged, unstaged and untracked alike. Before the first commit, every file is new."""
    return _bounded(_changes(root, tree_of(root, ref)), ref)


def staged_changes(root: Path, ref: str, index: Path | None) -> list[FileChange]:
    """What a commit of `index` would change. None stands for the repository's usual index."""
    if git(root, "ls-files", "--unmerged", index=index):
        raise InputError("Some files have conflicts. Resolve and stage them first.")
    options = ("--cached", "--ita-invisible-in-index", tree_of(root, ref))
    return _bounded(_stored_changes(root, _diff(root, "diff-index", *options, index=index)), ref)


def staged_texts(root: Path, index: Path | None) -> Overlay:
    """The overlay under which the work tree reads as the index does."""
    old = {name: sides[0] for name, sides in _diff(root, "diff-files", index=index).items()}
    # git does not compare the files that it was told to assume unchanged, or to skip.
    for tag, name, entry in _indexed(root, index):
        if tag != "H" and (root / name).exists():
            old[name] = entry
    return overlays_of([as_script(each) for each in _work_tree_changes(root, old, index)])[0]


def _bounded(changes: Iterable[FileChange], ref: str) -> list[FileChange]:
    first = list(islice(changes, MAX_CHANGED_FILES + 1))
    if len(first) > MAX_CHANGED_FILES:
        raise InputError(
            f"More than {MAX_CHANGED_FILES} files differ from {ref}. "
            "Add generated folders to .gitignore, or choose a nearer commit."
        )
    return with_renames(first)


def _changes(root: Path, tree: str) -> Iterator[FileChange]:
    old = {name: sides[0] for name, sides in _diff(root, "diff-index", tree).items()}
    return _work_tree_changes(root, old, None)


def _work_tree_changes(
    root: Path, old: dict[str, _Entry], index: Path | None
) -> Iterator[FileChange]:
    """From `old`, which has the tracked files that may differ, to what is on disk."""
    excluded = (f"--exclude={folder}" for folder in _NOT_THE_PROJECT)
    untracked = names(
        git(root, "ls-files", "-z", "--others", "--exclude-standard", *excluded, index=index)
    )
    ids = {name: id for name, entry in old.items() if (id := entry.id_if(_REGULAR_FILE))}
    contents = blobs(root, ids.values())
    spellings = Counter(name.lower() for name in {*old, *untracked})
    for name in sorted({*old, *untracked}):
        content = contents[ids[name]] if name in ids else None
        is_respelt = spellings[name.lower()] > 1 and exists_in_other_case(root / name)
        now_there = None if is_respelt else read_bounded(root / name)
        if change := change_between(root / name, content, now_there):
            yield change
    now = {name: entry.id for _, name, entry in _indexed(root, index) if entry.id_if(_SUBMODULE)}
    before = {name: commit for name, commit in now.items() if name not in old}
    before |= {name: entry.id for name, entry in old.items() if entry.id_if(_SUBMODULE)}
    for name in sorted({*before, *now}):
        yield from _submodule_changes(root / name, before.get(name), now.get(name))


def _stored_changes(root: Path, sides: _Sides) -> Iterator[FileChange]:
    """Changes of which git has both sides."""
    ids = {name: [entry.id_if(_REGULAR_FILE) for entry in pair] for name, pair in sides.items()}
    contents = blobs(root, (id for pair in ids.values() for id in pair if id))
    for name, pair in sides.items():
        path = root / name
        if change := change_between(path, *(contents[id] if id else None for id in ids[name])):
            yield change
        old, new = (entry.id_if(_SUBMODULE) for entry in pair)
        if old and new and _is_checked_out(path) and resolve(path, old) and resolve(path, new):
            yield from _stored_changes(path, _diff(path, "diff-tree", "-r", old, new))
        elif old or new:
            yield FileChange(path / ".git", old, new)


def _submodule_changes(folder: Path, old: str | None, new: str | None) -> Iterator[FileChange]:
    """Where its old files are not at hand, its `.git` stands for them: a file without a checker."""
    is_checked_out = bool(new) and _is_checked_out(folder)
    if is_checked_out and old and resolve(folder, old):
        yield from _changes(folder, old)
        return
    if old != new or is_checked_out:
        yield FileChange(folder / ".git", old, new)
    if is_checked_out:
        yield from _changes(folder, tree_of(folder, "HEAD"))


def _is_checked_out(submodule: Path) -> bool:
    return not submodule.is_symlink() and (submodule / ".git").exists()


def _diff(root: Path, command: str, *arguments: str, index: Path | None = None) -> _Sides:
    # To find a submodule dirty, git would run the filters that the submodule configures.
    options = ("--raw", "-z", "--no-renames", "--relative", "--ignore-submodules=dirty")
    fields = names(git(root, command, *options, *arguments, "--", index=index))
    sides = {}
    for row, name in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = row[1:].split()
        sides[name] = _Entry(old_mode, old_id), _Entry(new_mode, new_id)
    return sides


def _indexed(root: Path, index: Path | None) -> Iterator[tuple[str, str, _Entry]]:
    """Each name in the index, after its tag, which is `H` for an ordinary file."""
    for line in names(git(root, "ls-files", "--stage", "-v", "-z", index=index)):
        row, name = line.split("\t", 1)
        tag, mode, id, _ = row.split()
        yield tag, name, _Entry(mode, id)
