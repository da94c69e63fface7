"""A change to files, as texts. It may be only proposed, or already on disk."""

from dataclasses import dataclass
from pathlib import Path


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
