"""The task agent's model, in an engine of its own on this machine."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing

from ai_lsp.models.chat import Message, Reply, Tool
from ai_lsp.models.engine import Engine
from ai_lsp.models.services.messages import assemble, conversation

# A small model may never stop by itself.
_REPLY_SHARE_OF_CONTEXT = 4


class EmbeddedChat:
    is_remote = False

    def __init__(self, engine: Engine, timeout: float) -> None:
        self._engine, self._timeout = engine, timeout

    @property
    def description(self) -> str:
        return f"{self._engine.model_name}, on this machine"

    async def ask(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Reply:
        deadline = asyncio.get_running_loop().time() + self._timeout
        body = conversation(messages, tools) | {
            "max_tokens": await self._engine.context_tokens(deadline) // _REPLY_SHARE_OF_CONTEXT,
            "temperature": 0,
            "stream_options": {"include_usage": True},
            # The engine notices that we have left when it next writes to us.
            "return_progress": True,
        }
        async with aclosing(self._engine.events("/v1/chat/completions", body, deadline)) as events:
            return assemble([event async for event in events], body)

    async def close(self) -> None:
        await self._engine.close()
