"""Stand-ins for Anthropic's `/messages` and OpenAI's `/responses`, with their documented rules.

Each takes a script as `ModelService` does, and thinks before it answers where the model would.
"""

import hashlib
import json
import re

from tests.support.model_service import Call, ModelService, Raw

KEY = "right-key-0123"
# For each model, the kinds of `thinking` that it takes, and whether it thinks if not told.
CLAUDE_MODELS = {
    "claude-haiku-4-5": ({"enabled", "disabled"}, False),
    "claude-opus-4-8": ({"adaptive", "disabled"}, False),
    "claude-opus-5": ({"adaptive", "disabled"}, True),
    "claude-haiku-5-5": ({"adaptive", "disabled"}, True),
    "claude-sonnet-5-5": ({"adaptive", "between_tools"}, True),
    "claude-opus-5-5": ({"adaptive"}, True),
    "claude-sonnet-5-6": ({"adaptive"}, True),
}
_THINKING_TOKENS = 500


class _StrictService(ModelService):
    def __init__(self, script):
        super().__init__(self._reply)
        self.script, self.answered = script, 0

    def settings(self, model="", **changes):
        chosen = {"provider": self.provider, "base_url": self.address, "model": model}
        chosen |= {f"task_{name}": value for name, value in chosen.items()}
        return super().settings(**chosen | changes)

    def _reply(self, request):
        if refusal := self.refusal(request):
            return refusal
        self.answered += 1
        reply = self.script[min(self.answered, len(self.script)) - 1]
        if isinstance(reply, Raw):
            return reply
        return stream(*self.events(request.body, reply if isinstance(reply, tuple) else (reply,)))


def stream(*events):
    return Raw("".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events))


def claude_error(status, kind, message):
    return Raw(json.dumps({"type": "error", "error": {"type": kind, "message": message}}), status)


class Claude(_StrictService):
    provider = "anthropic"

    def refusal(self, request):
        if request.headers.get("x-api-key") != KEY:
            return claude_error(401, "authentication_error", "invalid x-api-key")
        if request.headers.get("anthropic-version") != "2023-06-01":
            return claude_error(400, "invalid_request_error", "anthropic-version: required")
        if request.path.startswith("/v1/models"):
            limit = int(request.path.partition("limit=")[2] or 20)
            names = [*(f"claude-old-{number}" for number in range(20)), *CLAUDE_MODELS]
            return Raw(json.dumps({"data": [{"id": name} for name in names[:limit]]}))
        if request.path != "/v1/messages":
            return claude_error(404, "not_found_error", "Not found")
        if request.body["model"] not in CLAUDE_MODELS:
            return claude_error(404, "not_found_error", f"model: {request.body['model']}")
        broken = next(_request_rules(request.body), None) or next(_turn_rules(request.body), None)
        return broken and claude_error(400, "invalid_request_error", broken)

    def events(self, body, parts):
        usage = {"input_tokens": 5, "cache_read_input_tokens": 90, "output_tokens": 1}
        yield {
            "type": "message_start",
            "message": {"role": "assistant", "content": [], "usage": usage},
        }
        yield {"type": "ping"}
        blocks, stop = [], "end_turn"
        if _thinks(body):
            signature = {"type": "signature_delta", "signature": _signature(body, body["messages"])}
            blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, [signature]))
            if body["max_tokens"] <= _THINKING_TOKENS:
                parts, stop = (), "max_tokens"
        for number, part in enumerate(parts):
            if isinstance(part, Call):
                start = {"type": "tool_use", "id": f"toolu_{self.answered}_{number}"}
                deltas = [
                    {"type": "input_json_delta", "partial_json": text}
                    for text in ("", part.arguments[:4], part.arguments[4:])
                ]
                blocks.append((start | {"name": part.name, "input": {}}, deltas))
                stop = "tool_use"
            else:
                deltas = [{"type": "text_delta", "text": text} for text in re.split(r"\b", part)]
                blocks.append(({"type": "text", "text": ""}, deltas))
        for index, (block, deltas) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            for delta in deltas:
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": stop},
            "usage": {"output_tokens": 5},
        }
        yield {"type": "message_stop"}


def _thinks(body):
    kind = body.get("thinking", {}).get("type")
    return kind in ("adaptive", "enabled") if kind else CLAUDE_MODELS[body["model"]][1]


def _signature(body, turns):
    """Binds a thought to everything that came before it."""
    context = [body.get("system"), body.get("tools"), turns]
    return hashlib.sha256(json.dumps(context, sort_keys=True).encode()).hexdigest()


def _request_rules(body):
    known = {"model", "max_tokens", "messages", "system", "stream", "tools"}
    if unknown := set(body) - known - {"thinking", "output_config", "cache_control"}:
        yield f"{unknown}: Extra inputs are not permitted"
    if not 0 < body.get("max_tokens", 0) <= 64_000:
        yield "max_tokens: required, and at most 64000"
    if "thinking" in body and body["thinking"]["type"] not in CLAUDE_MODELS[body["model"]][0]:
        yield "This thinking.type is not supported for this model"
    if "output_config" in body and body["model"] == "claude-haiku-4-5":
        yield "This model does not support the effort parameter"
    for tool in body.get("tools", ()):
        if set(tool) != {"name", "description", "input_schema"}:
            yield "tools: name, description and input_schema are expected"
        if (
            not re.fullmatch(r"[\w-]{1,64}", tool["name"])
            or tool["input_schema"]["type"] != "object"
        ):
            yield "tools: a bad name or schema"
    if body["messages"][-1]["role"] != "user":
        yield "This model does not support assistant message prefill"


def _turn_rules(body):
    called = []
    for number, turn in enumerate(body["messages"]):
        blocks = turn["content"]
        if set(turn) != {"role", "content"} or turn["role"] not in ("user", "assistant"):
            yield "messages: only the roles user and assistant, and no other fields"
        if not blocks or any(not block.get("text", "x").strip() for block in blocks):
            yield "messages: text content blocks must contain non-whitespace text"
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if (
            answered != called
            or [each.get("tool_use_id") for each in blocks[: len(called)]] != called
        ):
            yield "Each tool_use needs its tool_result at the start of the next message"
        uses = [block for block in blocks if block["type"] == "tool_use"]
        called = [block["id"] for block in uses]
        if not all(isinstance(block["input"], dict) for block in uses):
            yield "tool_use.input: Input should be a valid dictionary"
        signature = _signature(body, body["messages"][:number])
        if uses and _thinks(body) and blocks[0].get("signature") != signature:
            yield "A thinking block is missing, or its signature is of another conversation"


class Responses(_StrictService):
    """Serves a model like gpt-6-astra, under any name: it always thinks."""

    provider = "openai"

    def refusal(self, request):
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return Raw('{"error": {"message": "Incorrect API key provided"}}', 401)
        if request.path == "/v1/responses":
            broken = next(_responses_rules(request.body), None)
        else:
            broken = "Function tools are not supported in /v1/chat/completions. Use /v1/responses."
        return broken and Raw(json.dumps({"error": {"message": broken}}), 400)

    def events(self, body, parts):
        yield {"type": "response.created", "response": {"output": [], "error": None}}
        items = [{"type": "reasoning", "id": f"rs_{self.answered}", "summary": []}]
        if "reasoning.encrypted_content" in body.get("include", ()):
            items[0]["encrypted_content"] = "c2VjcmV0"
        for number, part in enumerate(parts):
            if isinstance(part, Call):
                ids = {"id": f"fc_{number}", "call_id": f"call_{self.answered}_{number}"}
                items.append({"type": "function_call", **ids, **vars(part)})
            else:
                content = [{"type": "output_text", "text": part}]
                items.append({"type": "message", "role": "assistant", "content": content})
        for item in items:
            for content in item.get("content", ()):
                for text in re.split(r"\b", content["text"]):
                    yield {"type": "response.output_text.delta", "delta": text}
            yield {"type": "response.output_item.done", "item": item}
        response = {"output": items, "error": None, "usage": {"total_tokens": 100}}
        yield {"type": "response.completed", "response": response}


def _responses_rules(body):
    known = {"model", "input", "stream", "store", "include", "tools", "reasoning"}
    if unknown := set(body) - known - {"max_output_tokens"}:
        yield f"Unsupported parameters: {unknown}"
    if body.get("reasoning", {}).get("effort") in ("none", "minimal"):
        yield "Unsupported value for reasoning.effort"
    if any("name" not in tool or tool.get("strict", True) for tool in body.get("tools", ())):
        yield "A tool needs its name at the top, and a strict schema has no optional argument"
    items = body["input"]
    if any(item.get("role") == "tool" or "tool_calls" in item for item in items):
        yield "Invalid input item"
    called, answered = (
        [item["call_id"] for item in items if item.get("type") == kind]
        for kind in ("function_call", "function_call_output")
    )
    if called != answered:
        yield "No tool output found for a function call"
    thoughts = [item for item in items if item.get("type") == "reasoning"]
    if called and not thoughts:
        yield "A function_call was provided without its required reasoning item"
    if not body.get("store", True) and not all("encrypted_content" in each for each in thoughts):
        yield "Items are not persisted when store is false"
