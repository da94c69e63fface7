"""Notices a model that goes round in circles.

A round is one reply with its calls. It makes progress if it brings the diff to a state that it
has never had, or brings the model something that it has not seen.
"""

from collections.abc import Hashable

from ai_lsp.task.outcome import BailoutError

ROUNDS_BEFORE_GATHERING = 3
ROUNDS_BEFORE_BAILOUT = 6


class Stalls:
    def __init__(self) -> None:
        self.must_gather = False
        self._seen: set[Hashable] = set()
        self._failures: dict[Hashable, str] = {}
        self._idle_rounds = 0
        self._has_progressed = False

    def earlier_failure(self, action: Hashable) -> str | None:
        return self._failures.get(action)

    def note_failure(self, action: Hashable, result: str) -> None:
        self._failures[action] = result

    def note_gain(self, gain: Hashable) -> None:
        if gain not in self._seen:
            self._seen.add(gain)
            self._has_progressed, self.must_gather = True, False

    def end_round(self) -> None:
        self._idle_rounds = 0 if self._has_progressed else self._idle_rounds + 1
        self._has_progressed = False
        if self._idle_rounds >= ROUNDS_BEFORE_BAILOUT:
            raise BailoutError(f"The model stalled: {self._idle_rounds} rounds without progress.")
        self.must_gather = self._idle_rounds >= ROUNDS_BEFORE_GATHERING
