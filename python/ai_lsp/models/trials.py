"""One real request to a chosen model, to show that it works. No text of the user's is sent."""

from collections.abc import Mapping

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.base import InfillRequest
from ai_lsp.models.chat import Message, Tool
from ai_lsp.models.providers import create_chat_model, create_model
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing

_TRIAL = InfillRequest(
    "def add(a, b):\n    return ", "\n", "python", "add.py", 24, single_line=True
)
# With a tool on offer, a model or a server that cannot take tools fails here and not in a task.
_TOOL = Tool(
    "say",
    "Says one word.",
    {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]},
)
_LONGEST_RESULT = 80


async def try_completion(settings: Settings, keys: Mapping[str, str] = {}) -> str:
    """A sentence with what the model wrote, or a `ModelError` with the cause."""
    async with closing(create_model(settings, keys)) as model:
        text = "".join([piece.text async for piece in model.stream(_TRIAL)])
        return _result(model.description, text)


async def try_chat(settings: Settings, keys: Mapping[str, str] = {}) -> str:
    """The same, for the task agent's model."""
    async with closing(create_chat_model(settings, keys)) as model:
        reply = (await model.ask([Message("user", "Say the word ready.")], [_TOOL])).message
        calls = " ".join(f"{call.name}({call.arguments})" for call in reply.calls)
        return _result(model.description, calls or reply.text)


def _result(description: str, text: str) -> str:
    if not text.strip():
        raise ModelError(f"{description} gave an empty reply.")
    return f"{description} wrote {text.strip().splitlines()[0][:_LONGEST_RESULT]!r}."
