"""The model's part in one request: its first text, and second tries until one can be shown."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

from ai_lsp.agents.retrieval import RetrievalAgent
from ai_lsp.checkers import Checkers
from ai_lsp.completion import second_tries
from ai_lsp.completion.asking import Asker
from ai_lsp.completion.offers import Answer, Effort, Source
from ai_lsp.completion.ranking import LIKELY
from ai_lsp.completion.readings import Reading, Steering
from ai_lsp.completion.review import Cursor
from ai_lsp.completion.search import Search
from ai_lsp.completion.techniques import Techniques
from ai_lsp.domain.completion import Judged, Silence
from ai_lsp.domain.errors import ModelError

_SEVERAL = 3
_VARIETY = 0.8
# How many rivals are followed up, and the least probability that one needs.
_RIVALS, _RIVALS_WHEN_ASKED = (2, 0.1), (4, 0.0)
# A small model copies from its notes with more confidence than they deserve.
_TRUST_WITH_NOTES = 0.5
_DEBOUNCE_SECONDS = 0.075
# Second tries would delay the next key's request, so they wait to see whether one comes.
_PAUSE_SECONDS = 0.25

_UNSURE = Silence('The model was unsure. "AI LSP: Suggest Now" shows its best guesses.')


@dataclass(frozen=True)
class Consultation:
    asker: Asker
    retrieval: RetrievalAgent
    checkers: Checkers
    uses: Techniques

    @property
    def is_free(self) -> bool:
        """A service may charge for each request, and only gets those that the user waits for."""
        return self.checkers.settings.provider == "embedded"

    async def answer(self, search: Search, effort: Effort, *, may_retry: bool = True) -> Answer:
        cursor, clock = search.cursor, asyncio.get_running_loop().time
        paused_at = clock() + (0 if effort.is_asked else _PAUSE_SECONDS)
        floor = LIKELY if self.uses.quiet and not effort.is_asked else 0.0
        count = _SEVERAL if effort is Effort.SEVERAL else 1
        first, source = await self._first_reading(cursor, effort)
        outcome = await search.add(first)
        found = await search.offers(count, floor, source)
        if may_retry and len(found) < count and (self.is_free or count > 1):
            await asyncio.sleep(paused_at - clock())
            async for steering in self._second_tries(cursor, first, outcome, effort):
                try:
                    reading = await self.asker.ask(cursor, steering, is_brief=not effort.is_asked)
                except ModelError:
                    break  # What the first try gave still stands.
                await search.add(reading, _TRUST_WITH_NOTES if steering.notes else 1.0)
                if len(found := await search.offers(count, floor, Source.MODEL)) == count:
                    break
        has_passed = isinstance(outcome, Judged) and not outcome.verdict.held
        return found or (_UNSURE if has_passed else outcome)

    async def _first_reading(self, cursor: Cursor, effort: Effort) -> tuple[Reading, Source]:
        may_reuse = self.uses.reuse and not effort.is_asked
        while may_reuse and (reply := self.asker.replies.serving(cursor)):
            source = Source.CACHED if reply.task.done() else Source.MODEL
            if reading := await reply.read(cursor):
                return reading, source
        if not (self.is_free or effort.is_asked):
            await asyncio.sleep(_DEBOUNCE_SECONDS)
        # A service gets one try, and reads quickly. The embedded model gets notes if it fails.
        notes = () if self.is_free else await self._notes(cursor)
        reply = self.asker.start(cursor, is_brief=not effort.is_asked, notes=notes)
        return await reply.read(cursor) or Reading(()), Source.MODEL

    async def _second_tries(
        self, cursor: Cursor, first: Reading, outcome: Judged | Silence, effort: Effort
    ) -> AsyncIterator[Steering]:
        context = cursor.context
        if not self.is_free:
            notes = await self._notes(cursor)
            for _ in range(_SEVERAL - 1):
                yield Steering(notes=notes, temperature=_VARIETY)
            return
        if self.uses.guidance and (
            guided := await second_tries.guided(context, first, outcome, self.checkers)
        ):
            yield guided
        if self.uses.rivals:
            count, floor = _RIVALS_WHEN_ASKED if effort.is_asked else _RIVALS
            for rival in second_tries.rivals(context, first, outcome, count, floor):
                yield rival
        if notes := await self._notes(cursor, first.text):
            yield Steering(notes=notes)

    async def _notes(self, cursor: Cursor, guess: str | None = None) -> tuple[str, ...]:
        if not self.uses.retrieval:
            return ()
        context, intent, constraints = cursor.context, cursor.intent, cursor.constraints
        return await self.retrieval.retrieve(context, intent, constraints, guess)
