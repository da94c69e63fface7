"""Finds the commits that a change is judged against."""

import logging
import os
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.system.git import git

_UNSHALLOW = (
    'Run `git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*"`, or check out with '
    "`fetch-depth: 0` on GitHub and `GIT_DEPTH: 0` on GitLab."
)
_log = logging.getLogger(__name__)


def bases(root: Path, ref: str) -> list[str]:
    """The commit at which the work left `ref`. For `HEAD` during a merge, every parent."""
    tree_of(root, ref)
    parents = ["HEAD", *_being_merged(root)]
    if ref == "HEAD":
        return parents
    if fork := _line(root, "merge-base", "--end-of-options", ref, *parents):
        return [fork]
    if _is_shallow(root):
        _log.warning(
            "This clone is too shallow to show where the work left %s, so what that has gained "
            "since counts as undone. %s",
            ref,
            _UNSHALLOW,
        )
    return [ref]


def tree_of(root: Path, ref: str) -> str:
    """The tree of a commit. Before the first commit, that of `HEAD` is empty."""
    if tree := resolve(root, ref):
        return tree
    if _is_shallow(root):
        raise InputError(f"This shallow clone has no commit {ref}. {_UNSHALLOW}")
    if ref != "HEAD":
        raise InputError(f"This repository has no commit {ref}. Check the name, or fetch it.")
    return _line(root, "hash-object", "-t", "tree", "--stdin")


def resolve(root: Path, ref: str) -> str:
    """The tree of a commit; empty if there is no such commit."""
    return _line(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{ref}^{{tree}}")


def file_at(root: Path, ref: str, name: str) -> bytes:
    """Empty if the commit has no such file. A link is followed within the commit."""
    asked = f"{tree_of(root, ref)}:{name}\n".encode()
    output = git(root, "cat-file", "--batch", "--follow-symlinks", stdin=asked)
    header, _, content = output.partition(b"\n")
    return content[:-1] if b" blob " in header else b""


def _being_merged(root: Path) -> list[str]:
    heads = root / _line(root, "rev-parse", "--git-path", "MERGE_HEAD")
    if heads.is_file():
        return heads.read_text("ascii").split()
    # In the hook `pre-merge-commit` that file is not yet written, and only these variables tell.
    named = (name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_"))
    return [commit for commit in named if resolve(root, commit)]


def _is_shallow(root: Path) -> bool:
    return git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def _line(root: Path, *arguments: str) -> str:
    return os.fsdecode(git(root, *arguments, may_fail=True)).strip()
