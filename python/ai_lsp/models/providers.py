"""Creates, downloads and tries the model that settings name. Only its provider is imported.

`keys` maps the names from `key_slot` to keys, and is read at each request.
"""

from collections.abc import Mapping
from dataclasses import replace

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.progress import Progress
from ai_lsp.models.base import CompletionModel, InfillRequest
from ai_lsp.models.chat import REPLY_TIMEOUTS, ChatModel, Message, Tool
from ai_lsp.models.embedded import catalog
from ai_lsp.models.services.table import PROVIDERS
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing

_HOW_TO_CHOOSE = 'Run "Choose a model" in the editor, or set'
_SAMPLE_REQUEST = InfillRequest(
    "def add(a, b):\n    return ", "\n", "python", "add.py", 24, single_line=True
)
# With a tool on offer, a model or a server that cannot take tools fails here and not in a task.
_SAMPLE_TOOL = Tool(
    "say",
    "Says one word.",
    {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
)
_LONGEST_QUOTE = 80


def create_model(settings: Settings, keys: Mapping[str, str] = {}) -> CompletionModel:
    """The model for ghost text. Nothing starts or is downloaded: faults show at first use."""
    if settings.provider == "embedded":
        from ai_lsp.models.embedded.engine import LocalEngine
        from ai_lsp.models.embedded.model import EmbeddedModel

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
        from ai_lsp.models.embedded.engine import LocalEngine
        from ai_lsp.models.embedded.model import EmbeddedChat

        patient = replace(chosen, model_timeout=chosen.model_timeout * REPLY_TIMEOUTS)
        return EmbeddedChat(LocalEngine(patient), patient.model_timeout)
    from ai_lsp.models.masking import MaskedChat
    from ai_lsp.models.services.chat import ServiceChat
    from ai_lsp.models.services.endpoint import Endpoint

    endpoint = Endpoint(chosen.provider, chosen.base_url, chosen.model, keys)
    chat = ServiceChat(endpoint, chosen.model_timeout)
    return MaskedChat(chat, endpoint.every_key) if endpoint.is_remote else chat


def chat_settings(settings: Settings) -> Settings:
    """The settings with the task agent's provider and model in the place of ghost text's."""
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
    from ai_lsp.models.embedded.download import download

    return await download(settings.model, progress)


async def try_completion(settings: Settings, keys: Mapping[str, str] = {}) -> str:
    """Sends one sample request, with no text of the user's, and says what the model wrote."""
    async with closing(create_model(settings, keys)) as model:
        text = "".join([piece.text async for piece in model.stream(_SAMPLE_REQUEST)])
        return _describe_reply(model.description, text)


async def try_chat(settings: Settings, keys: Mapping[str, str] = {}) -> str:
    """Like `try_completion`, for the task agent's model."""
    async with closing(create_chat_model(settings, keys)) as model:
        reply = (await model.ask([Message("user", "Say the word ready.")], [_SAMPLE_TOOL])).message
        calls = " ".join(f"{call.name}({call.arguments})" for call in reply.calls)
        return _describe_reply(model.description, calls or reply.text)


def _describe_reply(description: str, text: str) -> str:
    if not text.strip():
        raise ModelError(f"{description} gave an empty reply.")
    return f"{description} wrote {text.strip().splitlines()[0][:_LONGEST_QUOTE]!r}."
