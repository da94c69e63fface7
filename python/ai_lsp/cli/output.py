"""What commands share in their output: exit statuses, progress, and a suggestion's fields."""

import sys
from enum import IntEnum

from ai_lsp.domain.completion import Judged, Silence, Suggestion


class Exit(IntEnum):
    OK = 0  # PASS or UNCHECKED.
    FAILED = 1  # HOLD, or work that could not be done.
    WRONG_CALL = 2
    INTERRUPTED = 130


class TerminalProgress:
    """Progress on standard error: one redrawn line in a terminal, a line per step in a log."""

    def __init__(self) -> None:
        self._last: tuple[str, int | None] | None = None

    def __call__(self, message: str, share: float | None) -> None:
        redraws = sys.stderr.isatty()
        step = 1 if redraws else 25
        percent = None if share is None else int(share * 100) // step * step
        if (message, percent) == self._last:
            return
        self._last = (message, percent)
        line = message if percent is None else f"{message} {percent}%"
        if redraws:
            unfinished = percent is not None and percent < 100
            print(f"\x1b[K{line}", end="\r" if unfinished else "\n", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)


def shown(outcome: Judged | Silence) -> Suggestion | None:
    """What the editor would draw."""
    return None if isinstance(outcome, Silence) or outcome.verdict.held else outcome.suggestion


def verdict_fields(outcome: Judged | Silence) -> dict[str, str | None]:
    """The verdict and its reason. Where there was nothing to judge, only a reason."""
    if isinstance(outcome, Silence):
        return {"verdict": None, "reason": outcome.reason}
    return {"verdict": outcome.verdict.status, "reason": outcome.verdict.reason}
