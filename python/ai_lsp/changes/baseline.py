"""What the work tree has changed since a commit: staged, unstaged and untracked alike."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ai_lsp.changes.contents import change_between, read_bounded
from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.system.git import blobs, git, names
from ai_lsp.system.platforms import exists_in_other_case

MAX_CHANGED_FILES = 5_000

_REGULAR_FILE, _SUBMODULE = "100", "160"  # How their modes begin.
_NOT_THE_PROJECT = ("node_modules/", "site-packages/", "__pycache__/", ".venv/")


def changes_since_commit(root: Path, ref: str = "HEAD") -> list[FileChange]:
    """The changes below `root`, submodules included. Before the first commit, every file is new."""
    changes = []
    for change in _changes(root, _tree(root, ref)):
        changes.append(change)
        if len(changes) > MAX_CHANGED_FILES:
            raise InputError(
                f"More than {MAX_CHANGED_FILES} files differ from {ref}. "
                "Add generated folders to .gitignore, or choose a nearer commit."
            )
    return with_renames(changes)


def _changes(root: Path, tree: str) -> Iterator[FileChange]:
    # To find a submodule dirty, git would run the filters that the submodule configures.
    options = ("--raw", "-z", "--no-renames", "--relative", "--ignore-submodules=dirty")
    fields = names(git(root, "diff-index", *options, tree, "--"))
    rows = {name: row[1:].split() for row, name in zip(fields[::2], fields[1::2], strict=True)}
    old = {name: row[2] for name, row in rows.items() if row[0].startswith(_REGULAR_FILE)}
    excluded = (f"--exclude={folder}" for folder in _NOT_THE_PROJECT)
    untracked = names(git(root, "ls-files", "-z", "--others", "--exclude-standard", *excluded))
    contents = blobs(root, old.values())
    spellings = Counter(name.lower() for name in {*rows, *untracked})
    for name in sorted({*rows, *untracked}):
        content = contents[old[name]] if name in old else None
        is_respelt = spellings[name.lower()] > 1 and exists_in_other_case(root / name)
        now_there = None if is_respelt else read_bounded(root / name)
        if change := change_between(root / name, content, now_there):
            yield change
    staged = (row.split("\t", 1) for row in names(git(root, "ls-files", "--stage", "-z")))
    now = {name: row.split()[1] for row, name in staged if row.startswith(_SUBMODULE)}
    before = {name: commit for name, commit in now.items() if name not in rows}
    before |= {name: row[2] for name, row in rows.items() if row[0].startswith(_SUBMODULE)}
    for name in sorted({*before, *now}):
        yield from _submodule_changes(root / name, before.get(name), now.get(name))


def _submodule_changes(folder: Path, old: str | None, new: str | None) -> Iterator[FileChange]:
    """Where its old files are not at hand, its `.git` stands for them: a file without a checker."""
    is_checked_out = bool(new) and not folder.is_symlink() and (folder / ".git").exists()
    if is_checked_out and old and (tree := _resolve(folder, old)):
        yield from _changes(folder, tree)
        return
    if old != new or is_checked_out:
        yield FileChange(folder / ".git", old, new)
    if is_checked_out:
        yield from _changes(folder, _tree(folder, "HEAD"))


def _resolve(root: Path, ref: str) -> str:
    """The tree of a commit; empty if there is no such commit."""
    asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{tree}}")
    return git(root, *asked, may_fail=True).decode().strip()


def _tree(root: Path, ref: str) -> str:
    git(root, "rev-parse", "--git-dir")
    if tree := _resolve(root, ref):
        return tree
    if ref != "HEAD":
        raise InputError(f"This repository has no commit {ref}. A shallow clone must fetch it.")
    return git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
