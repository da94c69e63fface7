"""Reads a reply in whichever of the usual shapes it comes: events, JSON lines or one document.

Simple servers ignore `stream`, mislabel their content type, or answer a completion like a chat.
"""

import json
from collections.abc import AsyncGenerator
from typing import Any

import httpx2

from ai_lsp.models.connections import lines_of
from ai_lsp.models.services.faults import Fault, error_message, reported

Event = dict[str, Any]

_LONGEST_BODY = 8 * 2**20
_OTHER_EVENT_LINES = (":", "event:", "id:", "retry:")
_LIMIT_REASONS = ("length", "model_length", "limit")


class ReplyError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


async def events_of(response: httpx2.Response) -> AsyncGenerator[Event]:
    """The reply's events. Keep-alives are left out, so they cannot put off a deadline."""
    document: list[str] = []
    size, has_events = 0, False
    async for line in lines_of(response):
        if (size := size + len(line)) > _LONGEST_BODY and document:
            raise ReplyError(Fault("sent a reply of more than 8 MB"))
        data = line.removeprefix("data:").strip()
        if data == "[DONE]":
            break
        if not data or line.startswith(_OTHER_EVENT_LINES):
            continue
        if line.startswith("data:") or (not document and data[0] + data[-1] == "{}"):
            has_events = True
            yield _parsed(data)
        else:
            document.append(line)
    if document:
        yield _parsed("".join(document))
    elif not has_events:
        raise ReplyError(Fault("sent an empty reply", is_transient=True))


def choice_of(event: Event) -> Event:
    choice: Event = (event.get("choices") or [{}])[0]
    return choice


def message_of(event: Event) -> Event:
    return choice_of(event).get("delta") or choice_of(event).get("message") or {}


def text_of(event: Event) -> str:
    """An event's text. `content` is llama-server's own field, and `response` is Ollama's."""
    content = choice_of(event).get("text") or message_of(event).get("content")
    content = content or event.get("content") or ""
    if not content and isinstance(event.get("response"), str):  # OpenAI's is an object.
        content = event["response"]
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content)


def reached_limit(event: Event) -> bool:
    reason = choice_of(event).get("finish_reason")
    return (reason or event.get("done_reason") or event.get("stop_type")) in _LIMIT_REASONS


def _parsed(data: str) -> Event:
    try:
        event: Event = json.loads(data)
        if isinstance(event, list):  # Gemini wraps its errors so.
            event = event[0]
        if event.get("error") or event.get("object") == "error":
            raise ReplyError(reported(event))
        if choice_of(event).get("finish_reason") in ("error", "insufficient_system_resource"):
            raise ReplyError(Fault("gave up in the middle of its reply", is_transient=True))
        text_of(event)  # Whoever reads the event may rely on its shape.
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ReplyError(Fault("sent something other than a reply", error_message(data))) from None
    return event
