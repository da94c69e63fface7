"""What an agent only checked out or pulled is not its work: it was committed before its turn."""

import os
from collections.abc import Mapping
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.system.git import git, names


def head_of(root: Path) -> str:
    """Empty without git, a repository or a commit."""
    return _ask(root, "rev-parse", "--quiet", "--verify", "HEAD").decode().strip()


def arrivals(
    root: Path, start: str, began_ns: int, found: Mapping[str, str], now: Mapping[str, str]
) -> dict[str, str | None]:
    """For the files that older commits have changed since `start`, their hashes in those."""
    limit = f"--min-age={began_ns // 1_000_000_000 - 1}"
    base = _ask(root, "rev-list", "--max-count=1", limit, "HEAD").decode().strip() if start else ""
    if base in ("", start):
        return {}
    # After an amend or a soft reset the base is older, but the files have not gone back to it.
    is_older = _ask(root, "merge-base", start, base).decode().strip() == base
    fields = names(_ask(root, "diff-tree", "-r", "-z", "--no-renames", "--relative", start, base))
    arrived = {}
    for row, listed in zip(fields[::2], fields[1::2], strict=True):
        name = os.path.normpath(listed)
        old, new = (digest if digest.strip("0") else None for digest in row.split()[2:4])
        is_changed = now.get(name) != found.get(name)
        if is_changed and (now.get(name) == new or (not is_older and found.get(name) == old)):
            arrived[name] = new
    return arrived


def _ask(root: Path, *arguments: str) -> bytes:
    try:
        return git(root, *arguments, may_fail=True)
    except InputError:
        return b""
