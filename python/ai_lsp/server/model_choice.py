"""What "Choose a model" offers, and trying what was chosen."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from ai_lsp.domain.progress import Progress
from ai_lsp.models.providers import (
    chat_settings,
    download_model,
    needs_download,
    try_chat,
    try_completion,
)
from ai_lsp.models.services.table import PROVIDERS, ProviderInfo
from ai_lsp.settings.schema import Provider, Settings

Role = Literal["completion", "task"]


async def services(settings: Settings) -> list[dict[str, object]]:
    """The servers that run on this machine now, then every provider."""
    from ai_lsp.models.services.discovery import USUAL_PORTS, discover

    ports = {port: USUAL_PORTS.get(port, "openai-compatible") for port in settings.local_ports}
    running = [
        _service(found.provider, f"Running at {found.base_url}", found.base_url, asks=False)
        for found in await discover(ports or USUAL_PORTS)
    ]
    return running + [_known_service(provider, facts) for provider, facts in PROVIDERS.items()]


def key_need(provider: Provider, base_url: str) -> dict[str, object] | None:
    """The name under which a service's key is stored, and whether it needs one."""
    from ai_lsp.models.services.endpoint import key_slot

    if provider == "embedded":
        return None
    return {"slot": key_slot(provider, base_url), "required": PROVIDERS[provider].needs_key}


def require_key(settings: Settings, keys: Mapping[str, str]) -> None:
    """Raises `ModelError` if the service is known to need a key, and there is none."""
    from ai_lsp.models.services.endpoint import Endpoint

    if settings.provider != "embedded":
        Endpoint(settings.provider, settings.base_url, keys=keys).key()


def key_problem(message: str) -> str | None:
    """A failure's message without its advice, if the failure is about the key."""
    from ai_lsp.models.services.faults import KEY_ADVICE

    problem, advice, _ = message.partition(KEY_ADVICE)
    return problem.strip() if advice else None


async def model_names(
    role: Role, provider: Provider, base_url: str, keys: Mapping[str, str]
) -> list[str]:
    """A service's models, the likeliest first. An empty name stands for the embedded default."""
    from ai_lsp.models.services.discovery import list_models

    if provider == "embedded":
        return [""] if role == "completion" else []
    usual = PROVIDERS[provider].model if role == "completion" else PROVIDERS[provider].chat_model
    return sorted(await list_models(provider, base_url, keys), key=lambda name: name != usual)


async def try_model(
    role: Role, chosen: Settings, keys: Mapping[str, str], progress: Progress
) -> str:
    """Sends the chosen model one request, after downloading it if it is an embedded one."""
    if role == "task":
        chosen = replace(
            chosen,
            task_provider=chosen.provider,
            task_base_url=chosen.base_url,
            task_model=chosen.model,
        )
        chosen = chat_settings(chosen)
    if needs_download(chosen):
        await download_model(chosen, progress)
    return await (try_chat if role == "task" else try_completion)(chosen, keys)


def _known_service(provider: Provider, facts: ProviderInfo) -> dict[str, object]:
    if provider == "embedded":
        return _service(provider, "Runs inside AI LSP, on this machine", "", asks=False)
    if facts.needs_key:
        return _service(provider, "Hosted: needs a key, and receives your code", "", asks=False)
    return _service(provider, "At an address that you give", facts.address, asks=True)


def _service(provider: Provider, detail: str, base_url: str, *, asks: bool) -> dict[str, object]:
    return {
        "provider": provider,
        "title": PROVIDERS[provider].title,
        "detail": detail,
        "baseUrl": base_url,
        "asksAddress": asks,
    }
