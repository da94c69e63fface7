"""Asks the model for one cursor: a first attempt, then retries until there is enough to show."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from heapq import nlargest

from ai_lsp.agents.retrieval import RetrievalAgent
from ai_lsp.checkers import Checkers
from ai_lsp.completion.cursor import Cursor
from ai_lsp.completion.model_output import ModelOutput, forks, head, probability, text_of
from ai_lsp.completion.model_requests import ModelRequests, RequestOptions
from ai_lsp.completion.offers import Answer, Effort, Origin
from ai_lsp.completion.ranking import SHOW_THRESHOLD, Candidates
from ai_lsp.completion.repair import UnknownName
from ai_lsp.domain.completion import CompletionContext, Judged, Silence
from ai_lsp.domain.errors import ModelError

_SEVERAL = 3
_RETRY_TEMPERATURE = 0.8
_MAX_CHOICES = 400
# Each alternative that is followed up costs a request.
_MAX_ALTERNATIVES = 2
_MAX_ALTERNATIVES_ON_COMMAND = 4
_MIN_ALTERNATIVE_PROBABILITY = 0.1
# A small model copies from its notes with more confidence than they deserve.
_TRUST_WITH_NOTES = 0.5
_DEBOUNCE_SECONDS = 0.075
# Retries would delay the next key's request, so they wait to see whether one comes.
_RETRY_DELAY_SECONDS = 0.25

_UNSURE = Silence('The model was unsure. "AI LSP: Suggest Now" shows its best guesses.')


@dataclass(frozen=True)
class ModelAttempts:
    requests: ModelRequests
    retrieval: RetrievalAgent
    checkers: Checkers

    @property
    def is_free(self) -> bool:
        """Whether requests cost nothing. A service only gets those that the user waits for."""
        return self.checkers.settings.provider == "embedded"

    async def answer(self, candidates: Candidates, effort: Effort, *, may_retry: bool) -> Answer:
        """Adds the model's texts to the candidates, and returns the best that may be shown."""
        cursor, clock = candidates.cursor, asyncio.get_running_loop().time
        retry_at = clock() + (0 if effort.is_explicit else _RETRY_DELAY_SECONDS)
        threshold = 0.0 if effort.is_explicit else SHOW_THRESHOLD
        wanted = _SEVERAL if effort is Effort.SEVERAL else 1

        first, origin = await self._first_attempt(cursor, effort)
        outcome = await candidates.add(first)
        offers = await candidates.best(wanted, threshold, origin)
        if len(offers) < wanted and may_retry and (self.is_free or effort is Effort.SEVERAL):
            await asyncio.sleep(retry_at - clock())
            async for options in self._retries(cursor, first, outcome, effort):
                try:
                    output = await self.requests.ask(
                        cursor, options, only_probable_lines=not effort.is_explicit
                    )
                except ModelError:
                    break  # What the first attempt gave still stands.
                await candidates.add(output, _TRUST_WITH_NOTES if options.notes else 1.0)
                offers = await candidates.best(wanted, threshold, Origin.MODEL)
                if len(offers) == wanted:
                    break

        if offers:
            return offers
        first_passed = isinstance(outcome, Judged) and not outcome.verdict.held
        return _UNSURE if first_passed else outcome

    async def _first_attempt(self, cursor: Cursor, effort: Effort) -> tuple[ModelOutput, Origin]:
        """Reads an earlier reply that still serves, else sends a request."""
        if not effort.is_explicit:
            while reply := self.requests.replies.find(cursor):
                origin = Origin.CACHED if reply.is_done else Origin.MODEL
                if output := await reply.read(cursor):
                    return output, origin
            if not self.is_free:
                await asyncio.sleep(_DEBOUNCE_SECONDS)
        # A service gets one attempt, and reads quickly. The embedded model gets notes on a retry.
        notes = () if self.is_free else await self._notes(cursor)
        reply = self.requests.start(cursor, only_probable_lines=not effort.is_explicit, notes=notes)
        return await reply.read(cursor) or ModelOutput(), Origin.MODEL

    async def _retries(
        self, cursor: Cursor, first: ModelOutput, outcome: Judged | Silence, effort: Effort
    ) -> AsyncIterator[RequestOptions]:
        """What to ask next, when the first text is held, improbable, or one of too few."""
        if not self.is_free:
            notes = await self._notes(cursor)
            for _ in range(_SEVERAL - 1):
                yield RequestOptions(notes=notes, temperature=_RETRY_TEMPERATURE)
            return
        if constrained := await self._among_real_members(cursor.context, first, outcome):
            yield constrained
        for alternative in _from_alternative_tokens(cursor.context, first, outcome, effort):
            yield alternative
        if notes := await self._notes(cursor, first.text):
            yield RequestOptions(notes=notes)

    async def _among_real_members(
        self, context: CompletionContext, first: ModelOutput, outcome: Judged | Silence
    ) -> RequestOptions | None:
        """Goes back to the dot before an invented member, and allows only real ones there."""
        if isinstance(outcome, Silence):
            return None
        name = UnknownName.in_hold(context, outcome)
        if name is None or not name.is_member:
            return None
        if not first.text.startswith(outcome.suggestion.text[: name.end]):
            return None  # Fitting has changed the text, so the name's place in it is unknown.
        members = await name.real_names(context, outcome.suggestion, self.checkers)
        if not members:
            return None
        choices = sorted(member[len(name.typed) :] for member in members[:_MAX_CHOICES])
        return RequestOptions(head(first.pieces, name.start), choices=tuple(choices))

    async def _notes(self, cursor: Cursor, guess: str | None = None) -> tuple[str, ...]:
        context, intent, constraints = cursor.context, cursor.intent, cursor.constraints
        return await self.retrieval.retrieve(context, intent, constraints, guess)


def _from_alternative_tokens(
    context: CompletionContext, first: ModelOutput, outcome: Judged | Silence, effort: Effort
) -> list[RequestOptions]:
    """Goes on from where the model most nearly wrote something else, up to the first error."""
    pieces = first.first_line
    if isinstance(outcome, Judged) and outcome.verdict.findings:
        error = outcome.verdict.findings[0]
        end = error.place.end - context.offset
        if end > 0 and not error.is_syntax:
            pieces = head(pieces, end)
    chances = {fork: probability(fork) or 0.0 for fork in forks(pieces) if text_of(fork).strip()}
    if effort.is_explicit:
        best = nlargest(_MAX_ALTERNATIVES_ON_COMMAND, chances, key=lambda fork: chances[fork])
    else:
        likely = [fork for fork in chances if chances[fork] >= _MIN_ALTERNATIVE_PROBABILITY]
        best = nlargest(_MAX_ALTERNATIVES, likely, key=lambda fork: chances[fork])
    return [RequestOptions(forced_start=fork) for fork in best]
