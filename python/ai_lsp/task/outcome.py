"""How a task ends."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError


class Status(StrEnum):
    DONE = "done"  # Only the final verification gives it.
    PARTIAL = "partial"  # The model's own word, as is the next.
    BLOCKED = "blocked"
    BAILOUT = "bailout"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Outcome:
    """A task's result. `changes` have the user's paths, and are verified only if it is done.

    `summary` and `evidence` are plain text, and may quote the model.
    """

    status: Status
    summary: str
    evidence: str
    changes: tuple[FileChange, ...] = ()
    patch_path: Path | None = None  # None if nothing was changed.
    evidence_path: Path | None = None

    @property
    def is_done(self) -> bool:
        return self.status is Status.DONE


class BailoutError(AiLspError):
    """The task cannot go on, or its work did not stand up to verification."""
