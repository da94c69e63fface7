"""Keeps a change inside its workspace."""

import os
from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.system.platforms import only_changes_case


def inside(path: Path, root: Path) -> Path:
    """The file that a write to `path` would reach, named below `root`."""
    try:
        real, real_root = Path(os.path.realpath(root / path)), root.resolve()
    except ValueError as error:
        raise InputError(f"{str(path)!r} is not a file's name.") from error
    if real.is_relative_to(real_root):
        return root / real.relative_to(real_root)
    if Path(os.path.normpath(root / path)).is_relative_to(root):
        raise InputError(f"{path} leads through a link to {real}, outside the workspace {root}.")
    raise InputError(f"{path} is outside the workspace {root}.")


def confined(change: FileChange, root: Path) -> FileChange:
    """A write goes through a link, but a deletion or a rename takes the link itself."""

    def entry(path: Path) -> Path:
        return inside(path.parent, root) / path.name

    keeps_name = change.after is None or only_changes_case(change.moved_from, change.path)
    path = entry(change.path) if keeps_name else inside(change.path, root)
    return replace(change, path=path, moved_from=change.moved_from and entry(change.moved_from))
