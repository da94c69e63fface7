"""What every model behind ghost text offers."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class InfillRequest:
    """The whole file on each side of the cursor. Each model picks the window that it can take."""

    before: str
    after: str
    language: str
    name: str
    max_tokens: int
    single_line: bool = False
    # Where the scopes around the cursor begin in `before`, outermost first.
    scope_starts: tuple[int, ...] = ()
    # Lines from elsewhere, which the model sees as comments above the cursor's line.
    notes: tuple[str, ...] = ()
    # The text must begin with one of these, as the end of a word. Only the embedded model obeys.
    choices: tuple[str, ...] = ()
    # Only a service obeys: the embedded model's other opinions come as `Piece.alternatives`.
    temperature: float = 0.0


@dataclass(frozen=True)
class Piece:
    """A bit of streamed text, and its log probability where the model tells it."""

    text: str
    logprob: float | None = None
    # Marks an empty last piece: the model had not finished when it reached `max_tokens`.
    cut_short: bool = False
    # The other texts that the model weighed here, with their probabilities, the likeliest first.
    alternatives: tuple[tuple[str, float], ...] = ()


class CompletionModel(Protocol):
    """Every failure is a `ModelError` that names the cause."""

    @property
    def description(self) -> str:
        """The model and where it runs, for the status tooltip."""

    @property
    def is_remote(self) -> bool:
        """Whether code leaves this machine."""

    def stream(self, request: InfillRequest) -> AsyncGenerator[Piece]:
        """The text that follows `request.before`. Closing the generator stops the model."""

    async def warm(self, request: InfillRequest) -> None:
        """Starts the model and reads the prompt, where that is free and private."""

    async def close(self) -> None: ...
