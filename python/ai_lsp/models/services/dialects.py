"""What each service demands of a chat request, beyond the common protocol."""

import re
from collections.abc import Callable
from typing import Any

from ai_lsp.models.services.anthropic import without_thinking
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.settings.schema import Provider

# Thoughts count against the limit, and a model that cannot stop thinking would write nothing.
_THINKING_TOKENS = 2048
# The least effort that each family takes. The first match counts; other models do not think.
_LEAST_EFFORT = {
    "gemini": {r"gemini-2\.5-flash": "none", r"gemini-(?![12]\.[05]-flash)": "low"},
    "openai": {
        r"-pro\b": "high",
        r"codex|gpt-[6-9](?!-sol)|o\d": "low",
        r"gpt-(5\.[1-9]|6)": "none",
        r"gpt-5": "minimal",
    },
}
_FOREIGN_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def brief_answer(endpoint: Endpoint, max_tokens: int, temperature: float) -> dict[str, Any]:
    """The options for ghost text, which cannot wait for thoughts."""
    if endpoint.provider == "anthropic":  # Its newer models refuse a temperature.
        if (options := without_thinking(endpoint.model)) is not None:
            return {"max_tokens": max_tokens, **options}
        return {"max_tokens": max_tokens + _THINKING_TOKENS, "output_config": {"effort": "low"}}
    limit = "max_completion_tokens" if endpoint.provider == "openai" else "max_tokens"
    if effort := _least_effort(endpoint):
        room = 0 if effort == "none" else _THINKING_TOKENS
        return {limit: max_tokens + room, "reasoning_effort": effort}
    return {limit: max_tokens, "temperature": temperature}


def adapted(endpoint: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
    """A conversation's request, as this service takes it."""
    return _ADAPTERS.get(endpoint.provider, _with_usage)(endpoint, body)


def _least_effort(endpoint: Endpoint) -> str | None:
    efforts = _LEAST_EFFORT.get(endpoint.provider, {})
    return next((efforts[name] for name in efforts if re.search(name, endpoint.model)), None)


def _with_usage(_: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
    return body | {"stream_options": {"include_usage": True}}


def _deepseek(endpoint: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
    for message in body["messages"]:
        if message["role"] == "assistant":
            message.setdefault("reasoning_content", "")
    return _with_usage(endpoint, body)


def _gemini(endpoint: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
    for message in body["messages"]:
        for call in message.get("tool_calls", ())[:1]:  # Only a turn's first call is signed.
            call.setdefault("extra_content", _FOREIGN_SIGNATURE)
    return _with_usage(endpoint, body)


def _openai(endpoint: Endpoint, body: dict[str, Any]) -> dict[str, Any]:
    if "tools" in body and _least_effort(endpoint) == "none":
        body = body | {"reasoning_effort": "none"}  # Here they refuse to think and use tools.
    return _with_usage(endpoint, body)


_ADAPTERS: dict[Provider, Callable[[Endpoint, dict[str, Any]], dict[str, Any]]] = {
    "deepseek": _deepseek,
    "gemini": _gemini,
    "openai": _openai,
    # These refuse unknown fields, and tell their usage unasked.
    "codestral": lambda _, body: body,
    "anthropic": lambda _, body: body,
}
