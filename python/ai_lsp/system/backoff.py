"""Keeps something that failed from being tried again on every keystroke."""

import time
from collections.abc import Callable


class Backoff:
    """Doubles the pause with each failure in a row."""

    def __init__(
        self, first: float = 1.0, longest: float = 60.0, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._first, self._longest, self._clock = first, longest, clock
        self._pause = 0.0
        self._until = 0.0
        self.cause = ""

    @property
    def remaining(self) -> float:
        """Seconds until the next try is allowed."""
        return max(0.0, self._until - self._clock())

    def failed(self, cause: str) -> None:
        self._pause = min(self._longest, self._pause * 2 or self._first)
        self._until = self._clock() + self._pause
        self.cause = cause

    def succeeded(self) -> None:
        self._pause = self._until = 0.0
