"""Finds model servers on this machine, and lists a service's models. Only on the user's command."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from http import HTTPStatus

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.services.client import Deadline, ServiceClient
from ai_lsp.models.services.endpoint import Endpoint
from ai_lsp.models.services.faults import Fault, ServiceError
from ai_lsp.settings.schema import Provider
from ai_lsp.system.closing import closing

USUAL_PORTS: Mapping[int, Provider] = {
    8080: "llama-server",
    8012: "llama-server",
    9931: "llama-server",
    11434: "ollama",
    1234: "openai-compatible",  # LM Studio
    8000: "openai-compatible",  # vLLM
}
_LISTING_SECONDS = 15
_LOOKING_SECONDS = 3


@dataclass(frozen=True)
class LocalServer:
    """A model server on this machine. If it lists no models, it may want a key first."""

    provider: Provider
    base_url: str
    models: tuple[str, ...]


async def discover(ports: Mapping[int, Provider] = USUAL_PORTS) -> list[LocalServer]:
    """The servers on these loopback ports. It sends no key: anything may be listening there."""
    found = await asyncio.gather(*(_look(port, provider) for port, provider in ports.items()))
    return [server for server in found if server]


async def list_models(provider: Provider, base_url: str, keys: Mapping[str, str] = {}) -> list[str]:
    return _names(await _listing(Endpoint(provider, base_url, keys=keys), _LISTING_SECONDS))


async def _look(port: int, provider: Provider) -> LocalServer | None:
    address = f"http://127.0.0.1:{port}/v1"
    try:
        entries = await _listing(Endpoint(provider, address, sends_key=False), _LOOKING_SECONDS)
    except ServiceError as error:
        is_locked = error.fault.status == HTTPStatus.UNAUTHORIZED
        return LocalServer(provider, address, ()) if is_locked else None
    except ModelError:
        return None
    if any(entry.get("owned_by") == "llamacpp" for entry in entries):
        provider = "llama-server"
    elif provider == "llama-server" and any(entry.get("owned_by") for entry in entries):
        provider = "openai-compatible"  # Many other servers use that port.
    return LocalServer(provider, address, tuple(_names(entries)))


async def _listing(endpoint: Endpoint, seconds: float) -> list[dict[str, object]]:
    async with closing(ServiceClient(endpoint)) as client:
        await client.connect()
        query = "?limit=1000" if endpoint.provider == "anthropic" else ""  # Its pages hold 20.
        events = client.events(endpoint.url(f"/models{query}"), None, Deadline.after(seconds))
        async with aclosing(events):
            listing = await anext(events)
        entries = listing.get("data") or []  # Ollama says null for no models.
        if "data" not in listing or not isinstance(entries, list):
            raise client.failure(Fault("sent something other than a list of models"))
    return [entry for entry in entries if isinstance(entry, dict) and entry.get("id")]


def _names(entries: Iterable[dict[str, object]]) -> list[str]:
    return sorted({str(entry["id"]).removeprefix("models/") for entry in entries})
