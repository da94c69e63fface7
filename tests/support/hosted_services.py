"""Stand-ins for the hosted services, which refuse what their documentation says they refuse."""

import json
from itertools import pairwise

from tests.support.model_service import ModelService, Raw

KEY = "right-key-0123"
REASONING = "I should look first."
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
_COMMON = {"model", "stream", "stop", "temperature", "top_p", "max_tokens"}


class HostedService(ModelService):
    """Writes `ce * 2` at a cursor. In a chat it calls `look` twice, and then says `Done.`"""

    def __init__(self, provider):
        super().__init__(self._reply)
        self.provider = provider

    def settings(self, **changes):
        chosen = {"provider": self.provider, "base_url": self.address, "model": ""}
        chosen |= {f"task_{name}": value for name, value in chosen.items()}
        return super().settings(**chosen | changes)

    def _reply(self, request):
        paths, models, rules = _SERVICES[self.provider]
        body = request.body
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return self._refuse_key(request)
        if request.path not in paths:
            return _error(404, "Not found")
        if body["model"] not in models:
            return _error(400, f"The model {body['model']} does not exist")
        if broken := next(rules(body), None) or next(_common_rules(body), None):
            return _error(400, broken)
        if "tools" not in body:
            is_plain = request.path == "/beta/completions"
            return _events({"text": "ce * 2"} if is_plain else {"delta": {"content": "ce * 2"}})
        return "Done." if body["messages"][-1]["role"] == "tool" else self._calls()

    def _refuse_key(self, request):
        if self.provider == "gemini":
            return Raw('[{"error": {"code": 400, "message": "API key not valid."}}]', 400)
        return _error(401, f"Not allowed: {request.headers.get('authorization')}")

    def _calls(self):
        calls = [
            {"id": f"call0000{n}", "function": {"name": "look", "arguments": f'{{"at": {n}}}'}}
            for n in range(2)
        ]
        if self.provider == "gemini":
            calls[0]["extra_content"] = SIGNATURE
        else:
            calls = [call | {"index": index} for index, call in enumerate(calls)]
        thoughts = [REASONING[:5], REASONING[5:]] if self.provider == "deepseek" else []
        return _events(
            *({"delta": {"reasoning_content": part}} for part in thoughts),
            *({"delta": {"tool_calls": [call]}} for call in calls),
        )


def _events(*choices):
    return Raw("".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices))


def _error(status, message):
    return Raw(json.dumps({"error": {"message": message}}), status)


def _turns_with_calls(body):
    return [message for message in body.get("messages", ()) if message.get("tool_calls")]


def _common_rules(body):
    called = [call["id"] for turn in _turns_with_calls(body) for call in turn["tool_calls"]]
    answered = [each["tool_call_id"] for each in body.get("messages", ()) if each["role"] == "tool"]
    if called != answered:
        yield "Each tool call needs its answer"
    if "stream_options" in body and not body.get("stream"):
        yield "stream_options needs stream"


def _deepseek(body):
    if any(turn.get("reasoning_content") != REASONING for turn in _turns_with_calls(body)):
        yield "reasoning_content must be passed back"
    if "prompt" in body and body["max_tokens"] > 4096:
        yield "max_tokens is too large"


def _gemini(body):
    for turn in _turns_with_calls(body):
        if turn["tool_calls"][0].get("extra_content") != SIGNATURE:
            yield "A function call lacks its thought_signature"
    if body.get("reasoning_effort") in ("none", "minimal"):
        yield "This model cannot think less than low"


def _codestral(body):
    roles = [message["role"] for message in body.get("messages", ())]
    if ("tool", "user") in pairwise(roles):
        yield "Unexpected role 'user' after role 'tool'"
    own = {"prompt", "suffix"} if "prompt" in body else {"messages", "tools", "tool_choice"}
    if unknown := set(body) - _COMMON - own:
        yield f"Extra inputs are not permitted: {unknown}"


def _openai(body):
    if refused := {"max_tokens", "temperature", "top_p"} & set(body):
        yield f"Unsupported parameters: {refused}"
    effort = body.get("reasoning_effort")
    if effort == "minimal" or ("tools" in body and effort != "none"):
        yield "Unsupported reasoning_effort"


_SERVICES = {
    "deepseek": (("/beta/completions", "/chat/completions"), ("deepseek-flash",), _deepseek),
    "gemini": (("/v1beta/openai/chat/completions",), ("gemini-3.8-flash",), _gemini),
    "codestral": (
        ("/v1/fim/completions", "/v1/chat/completions"),
        ("codestral-latest",),
        _codestral,
    ),
    "openai": (("/v1/chat/completions",), ("gpt-5.6",), _openai),
}
HOSTED = tuple(_SERVICES)
