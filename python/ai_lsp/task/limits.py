"""What ends a task that gets nowhere: quotas and stalls. The controller keeps its time."""

from collections.abc import Hashable
from dataclasses import dataclass

from ai_lsp.settings.schema import Settings
from ai_lsp.task.outcome import BailoutError

ROUNDS_BEFORE_GATHERING = 3
ROUNDS_BEFORE_BAILOUT = 6


@dataclass
class Quotas:
    """What a task has spent of its steps, tool calls and tokens."""

    settings: Settings
    steps: int = 0
    tool_calls: int = 0
    tokens: int = 0

    def take_step(self) -> None:
        self._require("max_tokens", self.tokens, "tokens")
        self._require("max_tool_calls", self.tool_calls, "tool calls")
        self._require("max_steps", self.steps, "steps")
        self.steps += 1

    def take_tool_call(self) -> None:
        self._require("max_tool_calls", self.tool_calls, "tool calls")
        self.tool_calls += 1

    @property
    def left(self) -> str:
        steps, calls = self.settings.max_steps, self.settings.max_tool_calls
        return f"[Left: steps {steps - self.steps}, tool calls {calls - self.tool_calls}]"

    @property
    def spent(self) -> str:
        return (
            f"{self.steps} of {self.settings.max_steps} steps, "
            f"{self.tool_calls} of {self.settings.max_tool_calls} tool calls, "
            f"{self.tokens:,} of {self.settings.max_tokens:,} tokens"
        )

    def _require(self, setting: str, spent: int, noun: str) -> None:
        if spent >= (limit := getattr(self.settings, setting)):
            raise BailoutError(f"The quota of {noun} is used up ({setting} is {limit:,}).")


class Stalls:
    """Notices a model that goes round in circles.

    A round is one reply with its calls. It makes progress if it brings the diff to a state that it
    has never had, or brings the model something that it has not seen.
    """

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
