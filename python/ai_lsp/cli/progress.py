"""Progress on standard error: one redrawn line in a terminal, a line per step in a log."""

import sys


class TerminalProgress:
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
