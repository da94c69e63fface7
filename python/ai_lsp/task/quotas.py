"""What a task has spent of its steps, tool calls and tokens. The controller keeps its time."""

from dataclasses import dataclass

from ai_lsp.settings.schema import Settings
from ai_lsp.task.outcome import BailoutError


@dataclass
class Quotas:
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
