"""What every model behind the task agent offers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

# A reply may take this many times as long as a suggestion may.
REPLY_TIMEOUTS = 20


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Mapping[str, Any]  # A JSON Schema.


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # As the model wrote them, so not always JSON.
    # Fields that the service wants back unchanged, such as a thought signature.
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    calls: tuple[ToolCall, ...] = ()
    answers: str = ""  # In a tool's message, the id of its call.
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    message: Message
    tokens: int  # Read and written for this reply; estimated where the service does not say.


class ChatModel(Protocol):
    """Retries what is worth retrying. Every other failure is a `ModelError` with the cause."""

    @property
    def description(self) -> str: ...

    @property
    def is_remote(self) -> bool:
        """Whether messages leave this machine."""

    async def ask(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply: ...

    async def close(self) -> None: ...
