"""The pipeline's dealings with the model: what to send, and when not to send anything."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ai_lsp.agents.semantics import PrefixSemanticAgent
from ai_lsp.completion.likelihood import text_of
from ai_lsp.completion.readings import Reading, Steering
from ai_lsp.completion.replies import Replies, Reply
from ai_lsp.completion.review import Cursor
from ai_lsp.completion.surroundings import Surroundings
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.intent import Extent
from ai_lsp.models.base import CompletionModel, InfillRequest, Piece
from ai_lsp.system.workspace import display_path

_MAX_TOKENS = {Extent.LINE: 64, Extent.BLOCK: 160}


class Asker:
    def __init__(self, model: CompletionModel, root: Path, *, weighs: bool) -> None:
        self._model, self._root, self._weighs = model, root, weighs
        self._surroundings = lru_cache(maxsize=1)(Surroundings)  # Second tries share the first's.
        self.replies = Replies()

    def start(self, cursor: Cursor, *, is_brief: bool, notes: tuple[str, ...] = ()) -> Reply:
        """A reply that later cursors may reuse. Any other that is running is stopped."""
        return self.replies.add(self._reply(cursor, Steering(notes=notes), is_brief))

    async def ask(self, cursor: Cursor, steering: Steering, *, is_brief: bool) -> Reading:
        """A reply for this request alone."""
        if "\n" in text_of(steering.lead).lstrip():
            return Reading(steering.lead)
        reply = self._reply(cursor, steering, is_brief)
        try:
            return await reply.read(cursor) or Reading(())
        finally:
            reply.stop()

    async def warm(self, context: CompletionContext) -> None:
        try:
            await self._model.warm(await self._request(context, Extent.LINE))
        except ModelError:
            return  # The first suggestion will report it.

    async def stream(self, cursor: Cursor, steering: Steering) -> AsyncGenerator[Piece]:
        request = await self._request(cursor.context, cursor.intent.extent)
        request = replace(
            request,
            before=request.before + text_of(steering.lead),
            single_line=cursor.constraints.forbidden_newlines,
            notes=steering.notes,
            choices=steering.choices,
            temperature=steering.temperature,
        )
        async with aclosing(self._model.stream(request)) as pieces:
            async for piece in pieces:
                yield piece

    def _reply(self, cursor: Cursor, steering: Steering, is_brief: bool) -> Reply:
        stream = self._weighed if self._weighs else self.stream
        return Reply(cursor, stream(cursor, steering), steering=steering, is_brief=is_brief)

    async def _weighed(self, cursor: Cursor, steering: Steering) -> AsyncGenerator[Piece]:
        line = cursor.context.prefix + text_of(steering.lead)
        async with aclosing(self.stream(cursor, steering)) as pieces:
            async for piece in pieces:
                if piece.rivals and "\n" not in line:
                    # Not before the request, so that the model is at work meanwhile.
                    yield self._surroundings(cursor.context).weigh(line, piece)
                else:
                    yield piece
                line += piece.text

    async def _request(self, context: CompletionContext, extent: Extent) -> InfillRequest:
        # The first look at a large file takes long enough to stall other requests.
        semantics = await asyncio.to_thread(PrefixSemanticAgent().analyze, context)
        return InfillRequest(
            before=context.before,
            after=context.after,
            language=context.language,
            name=display_path(context.path, self._root) if context.path else "",
            max_tokens=_MAX_TOKENS[extent],
            scope_starts=tuple(scope.start for scope in semantics.scopes),
        )
