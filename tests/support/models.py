"""The smallest real model, for tests that need one."""

from ai_lsp.domain.progress import no_progress
from ai_lsp.models.providers import download_model, needs_download
from ai_lsp.settings.schema import Settings

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M"


async def small_model_settings(**changes):
    """Settings for the embedded model, which is downloaded if it is not in the cache yet."""
    settings = Settings(model=SMALL_MODEL, **changes)
    if needs_download(settings):
        await download_model(settings, no_progress)
    return settings
