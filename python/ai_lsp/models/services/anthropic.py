"""Anthropic's Messages protocol, translated from and to that of chat completions.

Claude's thoughts are signed, and bound to all that came before them. So a reply's blocks go back
exactly as they came.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from ai_lsp.models.services.messages import OWN_ITEMS, as_object, chunk, usage_chunk
from ai_lsp.models.services.replies import Event

# The protocol demands a limit. Thoughts count against it.
_REPLY_TOKENS = 32_000
_FINISH_REASONS = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "content_filter",
}
_COUNTS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)
# How each family is kept from thinking. The first match counts; the others always think.
_NO_THINKING: dict[str, dict[str, Any]] = {
    r"claude-(3|[a-z]+-4)": {},
    r"haiku-5-5|(opus|sonnet)-5(?!-\d)": {"thinking": {"type": "disabled"}},
    r"sonnet-5-5": {"thinking": {"type": "between_tools"}},
}


def without_thinking(model: str) -> dict[str, Any] | None:
    """The options that keep a model from thinking, or None if nothing does."""
    return next((_NO_THINKING[name] for name in _NO_THINKING if re.search(name, model)), None)


def request(chat: dict[str, Any]) -> dict[str, Any]:
    turns: list[dict[str, Any]] = []
    for message in chat["messages"]:
        if message["role"] == "system" or not (blocks := _blocks(message)):
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if turns and turns[-1]["role"] == role:  # A turn's tool results must share one message.
            turns[-1]["content"] += blocks
        else:
            turns.append({"role": role, "content": blocks})
    body = {"max_tokens": _REPLY_TOKENS, **chat, "messages": turns}
    if system := [each["content"] for each in chat["messages"] if each["role"] == "system"]:
        body["system"] = "\n\n".join(system)
    if "tools" in chat:
        body["tools"] = [_tool(**tool["function"]) for tool in chat["tools"]]
        # Each step of a task repeats all the steps before it, which costs a tenth from the cache.
        body["cache_control"] = {"type": "ephemeral"}
    return body


class Reader:
    """Turns the events of one reply into chunks of a chat completion."""

    def __init__(self) -> None:
        self._block: Event = {}
        self._arguments = ""
        self._usage: dict[str, int] = {}

    def chunks(self, event: Event) -> Iterator[Event]:
        match event.get("type"):
            case "message":  # From a gateway that does not stream.
                for block in event["content"]:
                    yield from self._begin(block)
                    yield self._end()
                yield from self._finish(event, event["usage"])
            case "message_start":
                self._usage = event["message"]["usage"]
            case "content_block_start":
                yield from self._begin(event["content_block"])
            case "content_block_delta":
                yield from self._extend(event["delta"])
            case "content_block_stop":
                yield self._end()
            case "message_delta":
                yield from self._finish(event["delta"], event["usage"])

    def _begin(self, block: Event) -> Iterator[Event]:
        self._block, self._arguments = dict(block), ""
        if block["type"] == "text":
            yield chunk(content=block["text"])

    def _extend(self, delta: Event) -> Iterator[Event]:
        self._arguments += delta.get("partial_json", "")
        for field in ("text", "thinking", "signature"):
            if field in delta:
                self._block[field] = self._block.get(field, "") + delta[field]
        if "text" in delta:
            yield chunk(content=delta["text"])

    def _end(self) -> Event:
        block, calls = self._block, []
        if block["type"] == "tool_use":
            arguments = self._arguments or json.dumps(block["input"])
            block["input"] = json.loads(as_object(arguments))
            calls = [
                {"id": block["id"], "function": {"name": block["name"], "arguments": arguments}}
            ]
        return chunk(tool_calls=calls, **{OWN_ITEMS: [block]})

    def _finish(self, ending: Event, usage: Event) -> Iterator[Event]:
        yield chunk(_FINISH_REASONS.get(ending["stop_reason"], "stop"))
        yield usage_chunk(sum(usage.get(name) or self._usage.get(name) or 0 for name in _COUNTS))


def _blocks(message: dict[str, Any]) -> list[Event]:
    if message["role"] == "tool":
        result = {"tool_use_id": message["tool_call_id"], "content": message["content"]}
        return [{"type": "tool_result", **result}]
    blocks = message.get(OWN_ITEMS) or [
        {"type": "text", "text": message["content"]},
        *(_tool_use(call["id"], **call["function"]) for call in message.get("tool_calls", ())),
    ]
    return [block for block in blocks if block["type"] != "text" or block["text"].strip()]


def _tool_use(id: str, name: str, arguments: str) -> Event:
    return {"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)}


def _tool(name: str, description: str, parameters: Event) -> Event:
    return {"name": name, "description": description, "input_schema": parameters}
