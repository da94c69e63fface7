"""From a cursor to a checked suggestion."""

import asyncio
from contextlib import aclosing, suppress

from ai_lsp.agents.semantics import PrefixSemanticAgent
from ai_lsp.checkers.pool import Checkers
from ai_lsp.completion.fitting import has_enough
from ai_lsp.completion.limits import refusal
from ai_lsp.completion.review import Cursor, review_at, survey
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.errors import AiLspError, ModelError
from ai_lsp.domain.intent import Extent
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.models.base import CompletionModel, InfillRequest
from ai_lsp.system.workspace import display_path

_MAX_TOKENS = {Extent.LINE: 64, Extent.BLOCK: 160}


class Pipeline:
    def __init__(self, model: CompletionModel, checkers: Checkers) -> None:
        self._model = model
        self._checkers = checkers

    async def suggest(self, context: CompletionContext) -> Judged | Silence:
        cursor = survey(context, self._checkers)
        if isinstance(cursor, Silence):
            return cursor
        try:
            raw, cut_short = await self._generate(cursor)
        except ModelError as error:
            return Judged(Suggestion(""), Verdict(Status.HOLD, (str(error),)))
        return await review_at(cursor, raw, self._checkers, cut_short=cut_short)

    async def warm(self, context: CompletionContext) -> None:
        """Readies the checker and the model. The first suggestion will report any failure."""
        if refusal(context, self._checkers.root, self._checkers.settings) or context.path is None:
            return
        if self._checkers.covers(context.path):
            with suppress(AiLspError):
                async with self._checkers.trial({context.path: context.text}) as trial:
                    await trial.findings(context.path)
        with suppress(AiLspError):
            await self._model.warm(await self._request(context, Extent.LINE, single_line=True))

    async def _generate(self, cursor: Cursor) -> tuple[str, bool]:
        """The model's text, and whether its token limit cut it short."""
        context, extent = cursor.context, cursor.intent.extent
        single_line = cursor.constraints.forbidden_newlines
        request = await self._request(context, extent, single_line=single_line)
        raw = ""
        async with aclosing(self._model.stream(request)) as pieces:
            async for piece in pieces:
                raw += piece.text
                if piece.cut_short or has_enough(context, raw, extent):
                    return raw, piece.cut_short
        return raw, False

    async def _request(
        self, context: CompletionContext, extent: Extent, *, single_line: bool
    ) -> InfillRequest:
        # The first look at a large file takes long enough to stall other requests.
        semantics = await asyncio.to_thread(PrefixSemanticAgent().analyze, context)
        return InfillRequest(
            before=context.before,
            after=context.after,
            language=context.language,
            name=display_path(context.path, self._checkers.root) if context.path else "",
            max_tokens=_MAX_TOKENS[extent],
            single_line=single_line,
            scope_starts=tuple(scope.start for scope in semantics.scopes),
        )
