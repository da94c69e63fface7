"""The ways of asking a service for the text at the cursor, and which of them each provider has.

A route that reads a raw prompt is healed. Native infill is not, since models learn it on text
that is cut at any character, and nor is a chat, where the code is only quoted.
"""

import re
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Literal

from ai_lsp.models.base import InfillRequest
from ai_lsp.models.healing import grammar
from ai_lsp.models.services.client import Deadline, ServiceClient
from ai_lsp.models.services.dialects import brief_answer
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.models.services.faults import Fault
from ai_lsp.models.services.protocols import protocol_of
from ai_lsp.models.templates import template_for
from ai_lsp.settings.schema import Provider

# A service turns a special token's spelling into that token wherever it stands. With this
# invisible character inside, it stays text.
SEPARATOR = "\u200b"

_HOLE = "{{CURSOR}}"
_INSTRUCTION = (
    f"You complete code. Reply with only the text to insert at {_HOLE}, which may be inside a "
    "word: no explanation, no code fence, and nothing that is already on either side of it."
)
_PIPED_TOKEN = r"<[|｜][\w▁]+[|｜]>"
_MOST_STOPS = 4
_CHAT_MODEL = re.compile(r"instruct|chat|-it\b|gpt-(?!2|j|neo)|claude|gemini", re.IGNORECASE)
_NO_SUCH_ROUTE = re.compile(r"chat|does not support insert|infill is not supported", re.IGNORECASE)


@dataclass(frozen=True)
class RouteInput:
    """What a route makes its request from. `prefix` stops short of the cursor by `typed`."""

    endpoint: Endpoint
    request: InfillRequest
    prefix: str
    suffix: str
    typed: str


@dataclass(frozen=True)
class Route:
    # Gives the address and the body.
    ask: Callable[[RouteInput], tuple[str, dict[str, Any]]]
    healing: Literal["none", "matched", "forced"] = "none"
    # Asks the service, where it would take this route for a model that is no good at it.
    suits: Callable[[Endpoint, ServiceClient, Deadline], Awaitable[bool]] | None = None


def routes_of(endpoint: Endpoint) -> tuple[Route, ...]:
    """The routes to try, the best first. Each is for a service that lacks the one before."""
    routes = _ROUTES[endpoint.provider]
    is_chat_model = _CHAT_MODEL.search(endpoint.model) and not template_for(endpoint.model)
    return routes[::-1] if is_chat_model and _CHAT in routes else routes


def lacks_route(fault: Fault) -> bool:
    if fault.what.startswith("does not know this model"):
        return False
    is_named = fault.status in (400, 500) and bool(_NO_SUCH_ROUTE.search(fault.quote))
    return is_named or fault.status in (404, 405, 501)


def as_text(code: str, model: str) -> str:
    """The code with each special token's spelling broken by `SEPARATOR`."""
    spellings = [_HOLE]
    if template := template_for(model):
        spellings += [*template.stops, *(marker.strip() for marker, _ in template.parts)]
    pattern = "|".join([_PIPED_TOKEN, *map(re.escape, filter(None, spellings))])
    return re.sub(pattern, lambda match: match[0][0] + SEPARATOR + match[0][1:], code)


def _completions(given: RouteInput) -> tuple[str, dict[str, Any]]:
    prompt, stops = _raw_prompt(given)
    body = {"prompt": prompt, **_sampling(given, "max_tokens"), **stops}
    return given.endpoint.url("/completions"), body


def _chat(given: RouteInput) -> tuple[str, dict[str, Any]]:
    request, text = given.request, _with_hole(given)
    messages = [{"role": "system", "content": _INSTRUCTION}, {"role": "user", "content": text}]
    options = brief_answer(given.endpoint, request.max_tokens, request.temperature)
    return given.endpoint.url(protocol_of(given.endpoint).path), {"messages": messages, **options}


def _llama_infill(given: RouteInput) -> tuple[str, dict[str, Any]]:
    body = {"input_prefix": given.prefix, "input_suffix": given.suffix, "prompt": ""}
    return given.endpoint.own_url("/infill"), body | _sampling(given, "n_predict")


def _llama_completion(given: RouteInput) -> tuple[str, dict[str, Any]]:
    """Asks with the prefix alone, for a model that has no infill tokens."""
    body = {"prompt": given.prefix or "\n", "grammar": grammar(given.typed)}
    return given.endpoint.own_url("/completion"), body | _sampling(given, "n_predict")


def _ollama_insert(given: RouteInput) -> tuple[str, dict[str, Any]]:
    # With no prompt Ollama only loads the model, and with no suffix it chats.
    body = {"prompt": given.prefix or "\n", "suffix": given.suffix or "\n"}
    options = _sampling(given, "num_predict")
    return given.endpoint.own_url("/api/generate"), {**body, "options": options}


def _ollama_raw(given: RouteInput) -> tuple[str, dict[str, Any]]:
    prompt, stops = _raw_prompt(given)
    body = {"prompt": prompt, "raw": True, "options": _sampling(given, "num_predict") | stops}
    return given.endpoint.own_url("/api/generate"), body


def _ollama_chat(given: RouteInput) -> tuple[str, dict[str, Any]]:
    body = {"system": _INSTRUCTION, "prompt": _with_hole(given), "think": False}
    options = _sampling(given, "num_predict")
    return given.endpoint.own_url("/api/generate"), {**body, "options": options}


async def _ollama_continues_text(
    endpoint: Endpoint, client: ServiceClient, deadline: Deadline
) -> bool:
    """Whether the model takes a raw prompt. A name like `llama3.2` does not tell."""
    if template_for(endpoint.model):
        return True
    events = client.events(endpoint.own_url("/api/show"), {"model": endpoint.model}, deadline)
    async with aclosing(events):
        card = await anext(events)
    wraps_prompt = re.sub(r"\{\{.*?\}\}", "", str(card.get("template") or "")).strip()
    # Newer models have their chat format built in, and no template.
    converses = re.search("tools|thinking|vision", str(card.get("capabilities")))
    return not (wraps_prompt or converses or card.get("remote_host"))


def _deepseek_infill(given: RouteInput) -> tuple[str, dict[str, Any]]:
    return given.endpoint.own_url("/beta/completions"), _with_suffix(given)


def _codestral_infill(given: RouteInput) -> tuple[str, dict[str, Any]]:
    return given.endpoint.url("/fim/completions"), _with_suffix(given)


def _with_suffix(given: RouteInput) -> dict[str, Any]:
    texts = {"prompt": given.prefix or "\n", "suffix": given.suffix}
    return texts | _sampling(given, "max_tokens")


def _with_hole(given: RouteInput) -> str:
    request = given.request
    extent = "the rest of the line" if request.single_line else "at most one block"
    code = given.prefix + _HOLE + given.suffix
    return f"File {request.name} ({request.language}). Write {extent}.\n\n{code}"


def _raw_prompt(given: RouteInput) -> tuple[str, dict[str, Any]]:
    if template := template_for(given.endpoint.model):
        prompt = template.layout.format(prefix=given.prefix, suffix=given.suffix)
        return prompt, {"stop": list(template.stops[:_MOST_STOPS])}
    return given.prefix or "\n", {}


def _sampling(given: RouteInput, limit: str) -> dict[str, Any]:
    # Writing the typed text again takes at most a token for each character.
    tokens = given.request.max_tokens + len(given.typed)
    return {limit: tokens, "temperature": given.request.temperature}


_CHAT = Route(_chat)
_ROUTES: dict[Provider, tuple[Route, ...]] = {
    "llama-server": (Route(_llama_infill), Route(_llama_completion, "forced")),
    "ollama": (
        Route(_ollama_insert),
        Route(_ollama_raw, "matched", _ollama_continues_text),
        Route(_ollama_chat),
    ),
    "openai-compatible": (Route(_completions, "matched"), _CHAT),
    "deepseek": (Route(_deepseek_infill),),
    "codestral": (Route(_codestral_infill),),
    "gemini": (_CHAT,),
    "openai": (_CHAT,),
    "anthropic": (_CHAT,),
}
