"""The way in: from settings to a model. Providers are imported only when they are chosen."""

from collections.abc import Callable

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.progress import Progress
from ai_lsp.models import catalog
from ai_lsp.models.base import CompletionModel
from ai_lsp.settings.schema import Provider, Settings


def create_model(settings: Settings) -> CompletionModel:
    """Starts nothing and downloads nothing: a model's faults show when it is first used."""
    return _PROVIDERS[settings.provider](settings)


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


def _embedded(settings: Settings) -> CompletionModel:
    from ai_lsp.models.embedded import EmbeddedModel
    from ai_lsp.models.engine import LocalEngine

    return EmbeddedModel(LocalEngine(settings), settings.model_timeout)


def _openai_compatible(settings: Settings) -> CompletionModel:
    from ai_lsp.models.service import ServiceModel

    return ServiceModel(settings)


_PROVIDERS: dict[Provider, Callable[[Settings], CompletionModel]] = {
    "embedded": _embedded,
    "openai-compatible": _openai_compatible,
}
