"""OpenAI's `/responses` protocol, translated from and to that of chat completions.

The service is told to store nothing, so a reply's items go back with the next request, its
encrypted thoughts among them.
"""

from collections.abc import Iterator
from typing import Any

from ai_lsp.models.services.faults import reported
from ai_lsp.models.services.messages import OWN_ITEMS, chunk, usage_chunk
from ai_lsp.models.services.replies import Event, ReplyError

_FINISH_REASONS = {"max_output_tokens": "length", "content_filter": "content_filter"}


def request(chat: dict[str, Any]) -> dict[str, Any]:
    body = {
        "model": chat.get("model"),
        "input": [item for message in chat["messages"] for item in _items(message)],
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if "tools" in chat:
        # A strict schema, the default here, could have no optional argument.
        declared = (tool["function"] for tool in chat["tools"])
        body["tools"] = [{"type": "function", **tool, "strict": False} for tool in declared]
    if "max_completion_tokens" in chat:
        body["max_output_tokens"] = chat["max_completion_tokens"]
    if "reasoning_effort" in chat:
        body["reasoning"] = {"effort": chat["reasoning_effort"]}
    return body


def chunks(event: Event) -> Iterator[Event]:
    """Turns an event of a reply into chunks of a chat completion."""
    match event.get("type") or event.get("object"):
        case "response":  # From a gateway that does not stream.
            for item in event["output"]:
                if item["type"] == "message":
                    yield chunk(content=item["content"])
                yield _item_chunk(item)
            yield from _ending(event)
        case "response.output_text.delta":
            yield chunk(content=event["delta"])
        case "response.refusal.done":
            yield chunk("content_filter")
        case "response.output_item.done":
            yield _item_chunk(event["item"])
        case "response.completed" | "response.incomplete":
            yield from _ending(event["response"])
        case "response.failed":
            raise ReplyError(reported(event["response"]))
        case "error":
            raise ReplyError(reported(event))


def _items(message: dict[str, Any]) -> Iterator[Event]:
    if message["role"] == "tool":
        result = {"call_id": message["tool_call_id"], "output": message["content"]}
        yield {"type": "function_call_output", **result}
    elif OWN_ITEMS in message:
        yield from message[OWN_ITEMS]
    else:
        if message["content"]:
            yield {"role": message["role"], "content": message["content"]}
        for call in message.get("tool_calls", ()):
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _item_chunk(item: Event) -> Event:
    calls = []
    if item["type"] == "function_call":
        function = {"name": item["name"], "arguments": item["arguments"]}
        calls = [{"id": item["call_id"], "function": function}]
    return chunk(tool_calls=calls, **{OWN_ITEMS: [item]})


def _ending(response: Event) -> Iterator[Event]:
    reason = (response.get("incomplete_details") or {}).get("reason", "")
    yield chunk(_FINISH_REASONS.get(reason, "stop"))
    yield usage_chunk((response.get("usage") or {}).get("total_tokens", 0))
