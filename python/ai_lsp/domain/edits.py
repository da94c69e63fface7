"""A change to files, as texts. It may be only proposed, or already on disk."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# Files' texts in place of those on disk. None stands for no file.
Overlay = Mapping[Path, str | None]


@dataclass(frozen=True)
class FileChange:
    """Texts keep their line ends and have no BOM. None stands for no file.

    After a rename, `before` is the text that `moved_from` had, and that file is gone.
    If the new content is no text, `unreadable` says why, and `after` merely identifies it.
    """

    path: Path
    before: str | None
    after: str | None
    moved_from: Path | None = None
    unreadable: str = ""

    @property
    def old_path(self) -> Path:
        return self.moved_from or self.path


@dataclass(frozen=True, order=True)
class TextEdit:
    """Puts `text` in place of what lies from `start` to `end`."""

    start: int
    end: int
    text: str


def edited(text: str, edits: Iterable[TextEdit], start: int = 0, end: int | None = None) -> str:
    """The text, or its stretch from `start` to `end`, after edits that do not overlap."""
    pieces = []
    for edit in sorted(edits):
        pieces += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join(pieces) + text[start:end]


def overlays_of(changes: Sequence[FileChange]) -> tuple[Overlay, Overlay]:
    """The files before and after, written or not. Both sides have the same paths."""
    paths = [path for change in changes for path in (change.old_path, change.path)]
    before = {c.old_path: c.before for c in changes if c.before is not None}
    after = {c.path: c.after for c in changes if c.after is not None}
    # On Windows two spellings are one key, and each side must keep its own.
    return (
        before | {path: None for path in paths if path not in before},
        after | {path: None for path in paths if path not in after},
    )
