"""From a cursor to checked suggestions, by the cheapest way that gives a good one.

In order: what is left of a suggestion on the screen, a sure draft, the model, and second tries.
Whichever way a text comes, it is checked now, against the workspace as it is now.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from ai_lsp.agents.retrieval import RetrievalAgent
from ai_lsp.checkers.pool import Checkers
from ai_lsp.completion import second_tries
from ai_lsp.completion.anchors import Anchor
from ai_lsp.completion.asking import Asker
from ai_lsp.completion.draft import draft_odds
from ai_lsp.completion.examination import Examiner
from ai_lsp.completion.limits import refusal
from ai_lsp.completion.offers import Answer, Effort, Offer, Source, failure
from ai_lsp.completion.readings import Reading, Steering
from ai_lsp.completion.review import Cursor, survey
from ai_lsp.completion.search import Search
from ai_lsp.completion.shown import Shown
from ai_lsp.completion.techniques import Techniques
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.errors import AiLspError, ModelError
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.models.base import CompletionModel

# Chances of being exactly right: to be shown, and to be shown without asking the model.
_LIKELY = 0.3
_SURE = 0.8
_SEVERAL = 3
_VARIETY = 0.8
_DEBOUNCE_SECONDS = 0.075
# Second tries would delay the next keystroke's request, so they wait until none has come.
_PAUSE_SECONDS = 0.25

_NO_DRAFT = Silence("The workspace has no line that is likely to fit here.")
_DELETING = Silence("The model is not asked while you delete.")
_UNSURE = Silence('The model was unsure. "AI LSP: Suggest Now" shows its best guesses.')


class Pipeline:
    def __init__(
        self,
        model: CompletionModel,
        checkers: Checkers,
        index: WorkspaceIndex | None = None,
        techniques: Techniques | None = None,
    ) -> None:
        self._checkers, self._index = checkers, index
        self._uses = techniques or Techniques()
        self._asker = Asker(model, checkers.root)
        self._retrieval = RetrievalAgent(checkers, index)
        self._shown = Shown()
        self._last: Anchor | None = None
        # A service may charge for each request, and only gets those that the user waits for.
        self._is_free = checkers.settings.provider == "embedded"

    async def suggest(self, context: CompletionContext) -> Judged | Silence:
        """The best suggestion that needs no other edit."""
        answer = await self.answer(context, Effort.BEST)
        return answer[0].judged if isinstance(answer, list) else answer

    async def answer(
        self, context: CompletionContext, effort: Effort, *, may_import: bool = False
    ) -> Answer:
        last, self._last = self._last, Anchor(context)
        cursor = survey(context, self._checkers)
        if isinstance(cursor, Silence):
            self.stop()
            return cursor
        examiner = Examiner(self._checkers, self._index, self._uses.repair, may_import)
        if effort.is_asked or not self._uses.reuse:
            self.stop()
        elif offer := await self._recall(cursor, examiner):
            return [offer]
        else:
            self._asker.replies.stop_all(but=self._asker.replies.serving(cursor))
        has_draft = self._uses.draft and effort is not Effort.RECALL
        search = Search(cursor, draft_odds(context, self._index) if has_draft else {}, examiner)
        is_deleting = bool(last and last.is_backspaced_to(self._last))
        if not effort.has_model:
            return await self._drafts(search, _LIKELY) or _NO_DRAFT
        if not effort.is_asked:
            if sure := await self._drafts(search, _SURE):
                return sure
            if is_deleting and not self._asker.replies.serving(cursor):
                return await self._drafts(search, _LIKELY) or _DELETING
        try:
            return await self._ask_model(search, effort)
        except ModelError as error:
            return await self._drafts(search, _LIKELY) or failure(str(error))

    def shown(self, context: CompletionContext, offers: list[Offer], effort: Effort) -> None:
        """Hears what the editor was given."""
        if offers[0].source is Source.RECALLED:
            return
        for offer in reversed(offers):
            self._shown.remember(context, offer.judged.suggestion)
        if effort is Effort.AUTOMATIC:
            self._fetch_ahead(context, offers[0].judged.suggestion)

    def _fetch_ahead(self, context: CompletionContext, suggestion: Suggestion) -> None:
        """Has a free model write what follows, in case the suggestion is accepted."""
        if not (self._is_free and self._uses.prefetch) or context.suffix[suggestion.replaces :]:
            return
        accepted = CompletionContext.between(
            context.before + suggestion.text, context.below, context.language, context.path
        )
        cursor = survey(accepted, self._checkers)
        if isinstance(cursor, Cursor) and not self._asker.replies.serving(cursor):
            self._asker.start(cursor, is_brief=True)

    def stop(self) -> None:
        self._asker.replies.stop_all()

    async def warm(self, context: CompletionContext) -> None:
        """Readies the checker and the model. The first suggestion will report any failure."""
        if refusal(context, self._checkers.root, self._checkers.settings) or context.path is None:
            return
        if self._checkers.covers(context.path):
            with suppress(AiLspError):
                async with self._checkers.trial({context.path: context.text}) as trial:
                    await trial.findings(context.path)
        await self._asker.warm(context)

    async def _recall(self, cursor: Cursor, examiner: Examiner) -> Offer | None:
        if not (rest := self._shown.recall(cursor)):
            return None
        examined = await examiner.examine(cursor.context, rest)
        offer = Offer(examined.judged, Source.RECALLED, examined.missing_import)
        return None if examined.judged.verdict.held else offer

    async def _drafts(self, search: Search, floor: float) -> list[Offer]:
        return await search.offers(1, model_floor=floor, draft_floor=floor)

    async def _ask_model(self, search: Search, effort: Effort) -> Answer:
        cursor, began = search.cursor, asyncio.get_running_loop().time()
        is_quiet = self._uses.quiet and not effort.is_asked
        count = _SEVERAL if effort is Effort.SEVERAL else 1
        first, source = await self._first_reading(cursor, effort)
        outcome = await search.add(first)

        async def offers() -> list[Offer]:
            floor = _LIKELY if is_quiet else 0.0
            return await search.offers(count, model_floor=floor, draft_floor=_LIKELY, source=source)

        if len(found := await offers()) < count and (self._is_free or count > 1):
            if not effort.is_asked:
                await asyncio.sleep(began + _PAUSE_SECONDS - asyncio.get_running_loop().time())
            source = Source.MODEL
            async for steering in self._second_tries(cursor, first, outcome, effort):
                await search.add(
                    await self._asker.ask(cursor, steering, is_brief=not effort.is_asked)
                )
                if len(found := await offers()) == count:
                    break
        has_passed = isinstance(outcome, Judged) and not outcome.verdict.held
        return found or (_UNSURE if has_passed else outcome)

    async def _first_reading(self, cursor: Cursor, effort: Effort) -> tuple[Reading, Source]:
        may_reuse = self._uses.reuse and not effort.is_asked
        while may_reuse and (reply := self._asker.replies.serving(cursor)):
            source = Source.CACHED if reply.task.done() else Source.MODEL
            if reading := await reply.read(cursor):
                return reading, source
        if not (self._is_free or effort.is_asked):
            await asyncio.sleep(_DEBOUNCE_SECONDS)
        # A service gets one try, and reads quickly. The embedded model gets its notes later.
        notes = () if self._is_free else await self._notes(cursor, "")
        reply = self._asker.start(cursor, is_brief=not effort.is_asked, notes=notes)
        return await reply.read(cursor) or Reading(()), Source.MODEL

    async def _second_tries(
        self, cursor: Cursor, first: Reading, outcome: Judged | Silence, effort: Effort
    ) -> AsyncIterator[Steering]:
        context = cursor.context
        if not self._is_free:
            for _ in range(_SEVERAL - 1):
                yield Steering(temperature=_VARIETY)
            return
        if self._uses.guidance and (
            guided := await second_tries.guided(context, first, outcome, self._checkers)
        ):
            yield guided
        if self._uses.rivals:
            count, floor = (2 * _SEVERAL - 2, 0.0) if effort.is_asked else (2, 0.1)
            for rival in second_tries.rivals(context, first, outcome, count, floor):
                yield rival
        if notes := await self._notes(cursor, first.text):
            yield Steering(notes=notes)

    async def _notes(self, cursor: Cursor, guess: str) -> tuple[str, ...]:
        if not self._uses.retrieval:
            return ()
        return await self._retrieval.retrieve(
            cursor.context, cursor.intent, cursor.constraints, guess
        )
