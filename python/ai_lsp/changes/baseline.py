"""What the work tree has changed since a commit: staged, unstaged and untracked alike."""

from pathlib import Path

from ai_lsp.changes.contents import change_between, read_bounded
from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.system.git import blobs, git, names

MAX_CHANGED_FILES = 5_000

_REGULAR_FILE = "100"  # How its mode begins; links and submodules have others.
_NOT_THE_PROJECT = ("node_modules/", "site-packages/", "__pycache__/", ".venv/")


def changes_since_commit(root: Path, ref: str = "HEAD") -> list[FileChange]:
    """The changes below `root`. Before the first commit, every file is new."""
    compare = ("diff-index", "--raw", "-z", "--no-renames", "--relative", "--ignore-submodules")
    fields = names(git(root, *compare, _tree(root, ref), "--"))
    rows = {name: row.split() for row, name in zip(fields[::2], fields[1::2], strict=True)}
    old = {name: row[2] for name, row in rows.items() if row[0].startswith(f":{_REGULAR_FILE}")}
    excluded = (f"--exclude={folder}" for folder in _NOT_THE_PROJECT)
    untracked = names(git(root, "ls-files", "-z", "--others", "--exclude-standard", *excluded))
    contents = dict(zip(old, blobs(root, list(old.values())), strict=True))
    changes = []
    for name in sorted({*rows, *untracked}):
        if change := change_between(root / name, contents.get(name), read_bounded(root / name)):
            changes.append(change)
        if len(changes) > MAX_CHANGED_FILES:
            raise InputError(
                f"More than {MAX_CHANGED_FILES} files differ from {ref}. "
                "Add generated folders to .gitignore, or choose a nearer commit."
            )
    return with_renames(changes)


def _tree(root: Path, ref: str) -> str:
    git(root, "rev-parse", "--git-dir")
    asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{tree}}")
    if tree := git(root, *asked, may_fail=True):
        return tree.decode().strip()
    if ref != "HEAD":
        raise InputError(f"This repository has no commit {ref}. A shallow clone must fetch it.")
    return git(root, "hash-object", "-t", "tree", "--stdin").decode().strip()
