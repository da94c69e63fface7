"""A conversation as OpenAI's protocol writes it, in both directions."""

import json
import secrets
from collections.abc import Sequence
from typing import Any

from ai_lsp.models.chat import Message, Reply, Tool, ToolCall
from ai_lsp.models.services.replies import Event, message_of, text_of

_CHARACTERS_PER_TOKEN = 4
# Holds a reply as another protocol wrote it.
OWN_ITEMS = "own_items"
# What a service wants back: the thoughts of DeepSeek, vLLM, OpenRouter and Gemini.
_RETURNED_FIELDS = (
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "extra_content",
    OWN_ITEMS,
)
# Mistral takes only nine letters and digits as a call's id.
_ID_LENGTH = 9


def conversation(messages: Sequence[Message], tools: Sequence[Tool]) -> dict[str, Any]:
    written: list[dict[str, Any]] = []
    for message in messages:
        if message.role == "user" and written and written[-1]["role"] == "tool":
            # Servers for Mistral's models take no user's message straight after a tool's.
            written[-1]["content"] += f"\n\n{message.text}"
        else:
            written.append(_written(message))
    body: dict[str, Any] = {"messages": written}
    if tools:
        body["tools"] = [{"type": "function", "function": _declared(tool)} for tool in tools]
    return body


def assemble(events: Sequence[Event], request: dict[str, Any]) -> Reply:
    """One reply from its streamed parts, or from a single whole one."""
    extras: dict[str, Any] = {}
    calls: list[dict[str, Any]] = []
    for message in map(message_of, events):
        _gather_extras(extras, message)
        for part in message.get("tool_calls") or ():
            _gather_call(calls, part)
    text = "".join(map(text_of, events))
    usage: Event = next((each["usage"] for each in reversed(events) if each.get("usage")), {})
    estimate = len(json.dumps([request, text, calls, extras])) // _CHARACTERS_PER_TOKEN
    counted = (usage.get("prompt_tokens") or 0) + (usage.get("completion_tokens") or 0)
    reply = Message("assistant", text, tuple(map(_finished, calls)), extras=extras)
    return Reply(reply, int(usage.get("total_tokens") or counted or estimate))


def chunk(finish_reason: str | None = None, /, **delta: Any) -> Event:
    return {"choices": [{"delta": delta, "finish_reason": finish_reason}]}


def usage_chunk(tokens: int) -> Event:
    return {"usage": {"total_tokens": tokens}}


def _written(message: Message) -> dict[str, Any]:
    written = {"role": message.role, "content": message.text, **message.extras}
    if message.role == "tool":
        written["tool_call_id"] = message.answers
    if message.calls:
        written["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": as_object(call.arguments)},
                **call.extras,
            }
            for call in message.calls
        ]
    return written


def as_object(arguments: str) -> str:
    """Wraps malformed arguments in an object, or services would refuse the whole conversation."""
    try:
        is_object = isinstance(json.loads(arguments), dict)
    except ValueError:
        is_object = False
    return arguments if is_object else json.dumps({"malformed": arguments})


def _declared(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}


def _gather_extras(extras: dict[str, Any], part: Event) -> None:
    for name in _RETURNED_FIELDS:
        if (value := part.get(name)) is not None:
            is_continued = name in extras and isinstance(value, str | list)
            extras[name] = extras[name] + value if is_continued else value


def _gather_call(calls: list[dict[str, Any]], part: Event) -> None:
    function = part.get("function") or {}
    call = next((call for call in reversed(calls) if _continues(part, call)), None)
    if call is None:
        call = {"index": part.get("index"), "id": "", "name": "", "arguments": "", "extras": {}}
        calls.append(call)
    arguments = function.get("arguments")
    if arguments is not None:
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
    call["id"] = call["id"] or str(part.get("id") or "")
    call["name"] = call["name"] or str(function.get("name") or "")
    _gather_extras(call["extras"], part)


def _continues(part: Event, call: dict[str, Any]) -> bool:
    """Whether a streamed part belongs to this call. Gemini's may have no id, and no own index."""
    if part.get("index") not in (None, call["index"]):
        return False
    if part.get("id") and call["id"]:
        return bool(part["id"] == call["id"])
    return not (call["name"] and (part.get("function") or {}).get("name"))


def _finished(call: dict[str, Any]) -> ToolCall:
    id = call["id"] or secrets.token_hex(_ID_LENGTH)[:_ID_LENGTH]
    return ToolCall(id, call["name"], call["arguments"] or "{}", call["extras"])
