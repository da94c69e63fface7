"""From a cursor to a checked suggestion."""

from contextlib import aclosing, suppress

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
        cursor = survey(context)
        if isinstance(cursor, Silence):
            return cursor
        try:
            raw = await self._generate(cursor)
        except ModelError as error:
            return Judged(Suggestion(""), Verdict(Status.HOLD, (str(error),)))
        return await review_at(cursor, raw, self._checkers)

    async def warm(self, context: CompletionContext) -> None:
        """Readies the checker and the model. The first suggestion will report any failure."""
        if refusal(context) or context.path is None:
            return
        if self._checkers.covers(context.path):
            with suppress(AiLspError):
                async with self._checkers.trial({context.path: context.text}) as trial:
                    await trial.findings(context.path)
        with suppress(AiLspError):
            await self._model.warm(self._request(context, Extent.LINE, single_line=True))

    async def _generate(self, cursor: Cursor) -> str:
        context, extent = cursor.context, cursor.intent.extent
        request = self._request(context, extent, single_line=cursor.constraints.forbidden_newlines)
        raw = ""
        async with aclosing(self._model.stream(request)) as pieces:
            async for piece in pieces:
                raw += piece.text
                if has_enough(context, raw, extent):
                    break
        return raw

    def _request(
        self, context: CompletionContext, extent: Extent, *, single_line: bool
    ) -> InfillRequest:
        return InfillRequest(
            before=context.before,
            after=context.after,
            language=context.language,
            name=display_path(context.path, self._checkers.root) if context.path else "",
            max_tokens=_MAX_TOKENS[extent],
            single_line=single_line,
        )
