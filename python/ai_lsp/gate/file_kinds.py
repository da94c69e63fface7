"""How each kind of file is gated."""

from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from ai_lsp.changes.paths import inside
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.languages.checking import built_in_for, is_data


class FileKind(Enum):
    CHECKED = auto()
    UNCHECKED = auto()
    SECRET = auto()  # Held for a person. No checker sees it.
    UNREADABLE = auto()  # Code that no checker can be shown, which is held.


def kind_of(change: FileChange, root: Path, covers: Callable[[Path], bool]) -> FileKind:
    """`change` has the names that were asked for, of which a link's may be the secret one."""
    path = change.path if change.after is None else inside(change.path, root)
    for name in {path, change.path, change.old_path}:
        # The folders above the workspace say nothing about its files.
        relative = name.relative_to(root) if name.is_relative_to(root) else name
        if any(is_secret_file(relative, text or "") for text in (change.before, change.after)):
            return FileKind.SECRET
    if not covers(path) and not (change.moved_from and covers(change.moved_from)):
        return FileKind.UNCHECKED
    if (checking := built_in_for(path)) and not checking.can_check(path, change.after or ""):
        return FileKind.UNCHECKED
    if change.unreadable:
        # Lock files and data sets outgrow the limit, and are no fault of the change.
        return FileKind.UNCHECKED if is_data(path) else FileKind.UNREADABLE
    return FileKind.CHECKED
