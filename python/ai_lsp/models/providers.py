"""The way in: from settings to a model. Providers are imported only when they are chosen.

`keys` maps the names from `key_slot` to keys, and is read at each request.
"""

from collections.abc import Mapping
from dataclasses import replace

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.progress import Progress
from ai_lsp.models import catalog
from ai_lsp.models.base import CompletionModel
from ai_lsp.models.chat import REPLY_TIMEOUTS, ChatModel
from ai_lsp.models.services.table import PROVIDERS
from ai_lsp.settings.schema import Settings

_HOW_TO_CHOOSE = 'Run "Choose a model" in the editor, or set'


def create_model(settings: Settings, keys: Mapping[str, str] = {}) -> CompletionModel:
    """Starts nothing and downloads nothing: a model's faults show when it is first used."""
    if settings.provider == "embedded":
        from ai_lsp.models.embedded import EmbeddedModel
        from ai_lsp.models.engine import LocalEngine

        return EmbeddedModel(LocalEngine(settings), settings.model_timeout)
    from ai_lsp.models.masking import MaskedModel
    from ai_lsp.models.services.endpoint import Endpoint
    from ai_lsp.models.services.infill import ServiceModel

    name = settings.model or PROVIDERS[settings.provider].model
    endpoint = Endpoint(settings.provider, settings.base_url, name, keys)
    model = ServiceModel(endpoint, settings.model_timeout)
    return MaskedModel(model, endpoint.every_key) if endpoint.is_remote else model


def create_chat_model(settings: Settings, keys: Mapping[str, str] = {}) -> ChatModel:
    """The task agent's model. Like `create_model`, but it refuses if none is chosen."""
    chosen = chat_settings(settings)
    if chosen.provider == "embedded":
        from ai_lsp.models.embedded_chat import EmbeddedChat
        from ai_lsp.models.engine import LocalEngine

        patient = replace(chosen, model_timeout=chosen.model_timeout * REPLY_TIMEOUTS)
        return EmbeddedChat(LocalEngine(patient), patient.model_timeout)
    from ai_lsp.models.masking import MaskedChat
    from ai_lsp.models.services.chat import ServiceChat
    from ai_lsp.models.services.endpoint import Endpoint

    endpoint = Endpoint(chosen.provider, chosen.base_url, chosen.model, keys)
    chat = ServiceChat(endpoint, chosen.model_timeout)
    return MaskedChat(chat, endpoint.every_key) if endpoint.is_remote else chat


def chat_settings(settings: Settings) -> Settings:
    """The task agent's choice in the place of ghost text's, as the download functions take it."""
    provider = settings.task_provider
    if provider == "none":
        raise ModelError(f"No chat model is chosen. {_HOW_TO_CHOOSE} task_provider.")
    model = settings.task_model or PROVIDERS[provider].chat_model
    if not model and provider in ("embedded", "ollama"):
        raise ModelError(f"{provider} needs a chat model's name. {_HOW_TO_CHOOSE} task_model.")
    return replace(settings, provider=provider, model=model, base_url=settings.task_base_url)


def needs_download(settings: Settings) -> bool:
    if settings.provider != "embedded":
        return False
    try:
        catalog.find_model(settings.model)
    except ModelError:
        return not settings.model or catalog.is_hub_name(settings.model)
    return False


async def download_model(settings: Settings, progress: Progress) -> str:
    """Fetches the embedded model, and returns a sentence that says which one is ready."""
    if settings.provider != "embedded":
        return f"The provider {settings.provider} needs no download."
    from ai_lsp.models.download import download

    return await download(settings.model, progress)
