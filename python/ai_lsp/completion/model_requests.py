"""Builds the model's request for a cursor, sends it, and keeps the reply for later keys."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.agents.semantics import PrefixSemanticAgent
from ai_lsp.completion.cursor import Cursor
from ai_lsp.completion.fitting import has_room_for_block
from ai_lsp.completion.model_output import ModelOutput, Pieces, text_of
from ai_lsp.completion.reuse import Reply, ReplyCache
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.intent import Extent
from ai_lsp.models.base import CompletionModel, InfillRequest, Piece
from ai_lsp.system.workspace import display_path

_MAX_TOKENS = {Extent.LINE: 64, Extent.BLOCK: 160}


@dataclass(frozen=True)
class RequestOptions:
    """How a request differs from the plain one.

    The model goes on after `forced_start`, which counts as its own text. The other fields are
    those of `InfillRequest`.
    """

    forced_start: Pieces = ()
    notes: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    temperature: float = 0.0


class ModelRequests:
    def __init__(self, model: CompletionModel, root: Path) -> None:
        self._model, self._root = model, root
        self.replies = ReplyCache()

    def start(
        self, cursor: Cursor, *, only_probable_lines: bool, notes: tuple[str, ...] = ()
    ) -> Reply:
        """Starts a reply that later cursors may reuse, and stops any other that is running."""
        reply = self._send(cursor, RequestOptions(notes=notes), only_probable_lines)
        self.replies.add(reply)
        return reply

    async def ask(
        self, cursor: Cursor, options: RequestOptions, *, only_probable_lines: bool
    ) -> ModelOutput:
        """Gets the model's text for this cursor alone. The reply is not kept."""
        is_whole_line = "\n" in text_of(options.forced_start).lstrip()
        if is_whole_line:
            return ModelOutput(options.forced_start)
        reply = self._send(cursor, options, only_probable_lines)
        try:
            return await reply.read(cursor) or ModelOutput()
        finally:
            reply.stop()

    async def warm(self, context: CompletionContext) -> None:
        """Has the model read the prompt ahead. The first suggestion will report any failure."""
        with suppress(ModelError):
            await self._model.warm(await self._plain_request(context, Extent.LINE))

    async def stream(self, cursor: Cursor, options: RequestOptions) -> AsyncGenerator[Piece]:
        """Sends one request, and yields the model's text as it comes."""
        in_closers = has_room_for_block(cursor.context)
        extent = Extent.BLOCK if in_closers else cursor.intent.extent
        plain = await self._plain_request(cursor.context, extent)
        request = replace(
            plain,
            before=plain.before + text_of(options.forced_start),
            single_line=cursor.constraints.forbidden_newlines and not in_closers,
            notes=options.notes,
            choices=options.choices,
            temperature=options.temperature,
        )
        async with aclosing(self._model.stream(request)) as pieces:
            async for piece in pieces:
                yield piece

    def _send(self, cursor: Cursor, options: RequestOptions, only_probable_lines: bool) -> Reply:
        return Reply(
            cursor,
            self.stream(cursor, options),
            forced_start=options.forced_start,
            notes=options.notes,
            only_probable_lines=only_probable_lines,
        )

    async def _plain_request(self, context: CompletionContext, extent: Extent) -> InfillRequest:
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
