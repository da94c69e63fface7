"""One question to a model that is made for it."""

from ai_lsp.models.base import InfillRequest
from ai_lsp.models.chat import Message, Tool
from ai_lsp.models.providers import create_chat_model, create_model
from ai_lsp.system.closing import closing

LOOK = Tool("look", "Looks.", {"type": "object", "properties": {"at": {"type": "integer"}}})
GO = Message("user", "Go.")


async def infill(settings, marked="total = pri$0\nprint(total)\n", keys=None, **fields):
    before, _, after = marked.partition("$0")
    request = InfillRequest(before, after, "python", "shop.py", **{"max_tokens": 32} | fields)
    async with closing(create_model(settings, keys or {})) as model:
        return "".join([piece.text async for piece in model.stream(request)])


async def chat(settings, message=GO, keys=None):
    async with closing(create_chat_model(settings, keys or {})) as model:
        return await model.ask([message], [LOOK])
