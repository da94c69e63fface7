"""What a checkout, a pull or a merge has brought from commits that are older than a turn."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.tracking.blob_store import BlobStore
from ai_lsp.hosts.tracking.sessions import Session
from ai_lsp.system.git import git, names


def head(root: Path) -> str:
    """The current commit; empty without git, a repository or a commit."""
    return _line(root, "rev-parse", "--quiet", "--verify", "HEAD")


def arrivals(
    root: Path, blobs: BlobStore, session: Session, found: Mapping[str, str], now: Mapping[str, str]
) -> dict[str, str | None]:
    """The hashes that changed files would have, had the agent done nothing but move in git."""
    start, arrived = session.commit, dict[str, str | None]()
    for commit in _older_commits(root, session) if start else ():
        fork = _line(root, "merge-base", start, commit)
        is_merge = bool(fork) and _line(root, "merge-base", start, "HEAD") == start
        for name, old, new in _differences(root, fork if is_merge else start, commit):
            if now.get(name) == found.get(name):
                continue
            ours = arrived.get(name, found.get(name))
            # After an amend or a soft reset the commit is older, but the files have not gone back.
            was_replaced = fork != commit and ours == old
            if now.get(name) == new or was_replaced:
                arrived[name] = new
            elif is_merge and ours and new:
                arrived[name] = _merged(blobs, ours, old, new)
    return arrived


def _older_commits(root: Path, session: Session) -> list[str]:
    """The commits from before the turn on which the work tree now stands, but for the first."""
    heads = _line(root, "rev-list", "--no-walk", "--ignore-missing", "HEAD", "MERGE_HEAD").split()
    if heads in ([], [session.commit]):
        return []
    since = f"--max-age={session.found_ns // 1_000_000_000}"
    listed = _line(root, "rev-list", "--parents", since, *heads, f"^{session.commit}")
    made = {row.split()[0] for row in listed.splitlines()}
    return sorted({*heads, *listed.split()} - made - {session.commit})


def _differences(root: Path, old: str, new: str) -> Iterator[tuple[str, str | None, str | None]]:
    """Each file that differs between two commits, with its two hashes."""
    fields = names(_try_git(root, "diff-tree", "-r", "-z", "--no-renames", "--relative", old, new))
    for row, name in zip(fields[::2], fields[1::2], strict=True):
        before, after = (digest if digest.strip("0") else None for digest in row.split()[2:4])
        yield os.path.normpath(name), before, after


def _merged(blobs: BlobStore, ours: str, base: str | None, theirs: str) -> str:
    """Stores the merge of a file that both sides changed. Of a conflict it keeps both sides."""
    contents = blobs.load(filter(None, (ours, base, theirs)))
    if ours not in contents or theirs not in contents:
        return ours
    with tempfile.TemporaryDirectory() as folder:
        sides = {"ours": ours, "base": base or "", "theirs": theirs}
        for name, digest in sides.items():
            Path(folder, name).write_bytes(contents.get(digest, b""))
        merged = _try_git(Path(folder), "merge-file", "--stdout", "--union", *sides)
    return blobs.store(merged) if merged else ours


def _line(root: Path, *arguments: str) -> str:
    return _try_git(root, *arguments).decode().strip()


def _try_git(root: Path, *arguments: str) -> bytes:
    try:
        return git(root, *arguments, may_fail=True)
    except InputError:
        return b""
