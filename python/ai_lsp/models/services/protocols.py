"""The protocols in which services chat. All other code speaks that of chat completions."""

import re
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from ai_lsp.models.services import anthropic, responses
from ai_lsp.models.services.client import Deadline, ServiceClient
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.models.services.faults import Fault
from ai_lsp.models.services.replies import Event, ReplyError, choice_of

# These take no tools in a chat completion, or no chat completion at all.
_NEEDS_RESPONSES = re.compile(r"gpt-[6-9](?!-sol)|codex|-pro\b")


@dataclass(frozen=True)
class ChatProtocol:
    path: str
    request: Callable[[dict[str, Any]], dict[str, Any]] = dict
    # Makes the function that translates the events of one reply.
    reader: Callable[[], Callable[[Event], Iterator[Event]]] | None = None


COMPLETIONS = ChatProtocol("/chat/completions")
RESPONSES = ChatProtocol("/responses", responses.request, lambda: responses.chunks)
MESSAGES = ChatProtocol("/messages", anthropic.request, lambda: anthropic.Reader().chunks)


def protocol_of(endpoint: Endpoint) -> ChatProtocol:
    if endpoint.provider == "anthropic":
        return MESSAGES
    if endpoint.provider == "openai" and _NEEDS_RESPONSES.search(endpoint.model):
        return RESPONSES
    return COMPLETIONS


async def exchange(
    protocol: ChatProtocol,
    client: ServiceClient,
    url: str,
    body: dict[str, Any],
    deadline: Deadline,
) -> AsyncGenerator[Event]:
    """Posts a chat completion's body in this protocol, and yields a chat completion's chunks."""
    translate = protocol.reader and protocol.reader()
    is_finished = translate is None  # Simple servers do not mark the end of a chat completion.
    async with aclosing(client.events(url, protocol.request(body), deadline)) as events:
        async for event in events:
            try:
                chunks = list(translate(event)) if translate else [event]
            except ReplyError as error:
                raise client.failure(error.fault) from None
            except (LookupError, TypeError, AttributeError):
                raise client.failure(Fault("sent a reply of an unknown shape")) from None
            for chunk in chunks:
                is_finished = is_finished or bool(choice_of(chunk).get("finish_reason"))
                yield chunk
    if not is_finished:
        raise client.failure(Fault("broke off its reply", is_transient=True))
