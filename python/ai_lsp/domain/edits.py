"""A change to files, as texts. It may be only proposed, or already on disk."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class FileChange:
    """Texts keep their line ends and have no BOM. None stands for no file.

    After a rename, `before` is the text that `moved_from` had, and that file is gone.
    """

    path: Path
    before: str | None
    after: str | None
    moved_from: Path | None = None
