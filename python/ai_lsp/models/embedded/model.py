"""The models for ghost text and for tasks that run on this machine, each in its own engine."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from ai_lsp.models import healing
from ai_lsp.models.base import InfillRequest, Piece
from ai_lsp.models.chat import Message, Reply, Tool
from ai_lsp.models.embedded.engine import Engine
from ai_lsp.models.embedded.prompts import Prompt, PromptBuilder
from ai_lsp.models.services.messages import assemble, conversation
from ai_lsp.models.templates import heading
from ai_lsp.models.window import Windows

_ALTERNATIVES = 32
# What the model spends on writing the typed text again does not count against `max_tokens`.
_ECHO_TOKENS = 16
# A small model may never stop by itself.
_REPLY_SHARE_OF_CONTEXT = 4


class EmbeddedModel:
    is_remote = False

    def __init__(self, engine: Engine, timeout: float) -> None:
        self._engine = engine
        self._timeout = timeout
        self._windows = Windows()
        self._builder: PromptBuilder | None = None
        self._built_for = ""

    @property
    def description(self) -> str:
        return f"{self._engine.model_name}, on this machine"

    async def stream(self, request: InfillRequest) -> AsyncGenerator[Piece]:
        deadline = self._deadline()
        prompt = await self._prompt(request, deadline)
        options = {
            "n_predict": request.max_tokens + _ECHO_TOKENS,
            "n_probs": _ALTERNATIVES,
            "grammar": healing.grammar(prompt.typed, request.choices),
        }
        echo = healing.Echo(prompt.typed, request.choices)
        remaining = request.max_tokens
        async with aclosing(self._complete(prompt, options, deadline)) as events:
            async for event in events:
                if "prompt_progress" in event:
                    continue
                if remaining <= 0 or not event["content"]:
                    # No content is the end, or a special token such as the start of another file.
                    if event["content"] or event.get("stop_type") == "limit":
                        yield Piece("", cut_short=True)
                    return
                choices = event.get("completion_probabilities") or [None]
                piece = echo.strip(event["content"], choices[0])
                line, line_end, _ = piece.text.partition("\n")
                if request.single_line and line_end:
                    yield replace(piece, text=line + line_end)
                    return
                if piece.text:
                    remaining -= 1
                    yield piece

    async def warm(self, request: InfillRequest) -> None:
        deadline = self._deadline()
        prompt = await self._prompt(request, deadline)
        async with aclosing(self._complete(prompt, {"n_predict": 1}, deadline)) as events:
            async for _ in events:
                pass

    async def close(self) -> None:
        await self._engine.close()

    def _deadline(self) -> float:
        return asyncio.get_running_loop().time() + self._timeout

    async def _prompt(self, request: InfillRequest, deadline: float) -> Prompt:
        context = await self._engine.context_tokens(deadline)
        if self._builder is None or self._built_for != self._engine.model_name:
            self._builder = await PromptBuilder.of(self._engine, deadline)
            self._built_for = self._engine.model_name
        # A fixed share is kept for the answer, so that lines and blocks share one prompt.
        budget = context - context // 4
        title = heading(request.name, request.language)
        return await self._builder.build(title, self._windows.around(request), budget, deadline)

    def _complete(
        self, prompt: Prompt, options: dict[str, Any], deadline: float
    ) -> AsyncGenerator[dict[str, Any]]:
        body = {
            "prompt": prompt.tokens,
            "samplers": ["top_k"],
            "top_k": 1,
            "cache_prompt": True,
            # The engine notices that we have left when it next writes to us.
            "return_progress": True,
        }
        return self._engine.events("/completion", body | options, deadline)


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
