"""What the pipeline is asked for, and what it answers."""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from ai_lsp.completion.imports import MissingImport
from ai_lsp.domain.completion import Judged, Silence, Suggestion
from ai_lsp.domain.verdicts import Status, Verdict


class Effort(Enum):
    """How far the pipeline goes to find a suggestion."""

    RECALL = auto()  # Only what is left of a suggestion that is being typed through.
    DRAFT = auto()  # Also the workspace's own lines, but no model.
    AUTOMATIC = auto()  # Also the model. What is probably wrong is not offered.
    BEST = auto()  # The best candidate, however improbable.
    SEVERAL = auto()  # The best few, to cycle through.

    @property
    def uses_model(self) -> bool:
        return self not in (Effort.RECALL, Effort.DRAFT)

    @property
    def is_explicit(self) -> bool:
        """Whether the user asked with a command, and not just by typing."""
        return self in (Effort.BEST, Effort.SEVERAL)


class Origin(StrEnum):
    """Where a suggestion came from, in the words of the statistics."""

    MODEL = "model"
    CACHED = "earlier reply"
    DRAFT = "draft"
    RECALLED = "typed through"


@dataclass(frozen=True)
class Offer:
    """A suggestion that may be shown. It was checked with `missing_import` in place."""

    judged: Judged
    origin: Origin
    missing_import: MissingImport | None = None


# Offers, the best first; else the HOLD or the silence that explains why there are none.
Answer = list[Offer] | Judged | Silence


def failure(cause: str) -> Judged:
    """The HOLD for a request that failed before there was anything to check."""
    return Judged(Suggestion(""), Verdict(Status.HOLD, (cause,)))
