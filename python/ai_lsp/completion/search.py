"""One request's search: its candidates, their checks, and the best that may be shown."""

from ai_lsp.completion.examination import Examined, Examiner
from ai_lsp.completion.fitting import fit
from ai_lsp.completion.offers import Offer, Source
from ai_lsp.completion.ranking import LIKELY, LIKELY_DRAFT, Candidate, Ranking
from ai_lsp.completion.readings import Reading
from ai_lsp.completion.review import Cursor
from ai_lsp.domain.completion import Judged, Silence, Suggestion

_MOST_DRAFT_CHECKS = 3


class Search:
    """Each candidate is fitted and checked at most once, and only when it could be shown."""

    def __init__(self, cursor: Cursor, draft_odds: dict[str, float], examiner: Examiner) -> None:
        self.cursor = cursor
        self._ranking = Ranking(draft_odds, cursor.context.suffix)
        self._examiner = examiner
        self._outcomes: dict[Candidate, Examined | Silence] = {}
        self._by_suggestion: dict[Suggestion, Examined] = {}

    async def add(self, reading: Reading, trust: float = 1.0) -> Judged | Silence:
        """Takes a text of the model's, and returns the word on it."""
        outcome = await self._outcome(self._ranking.add(reading, trust))
        return outcome if isinstance(outcome, Silence) else outcome.judged

    async def drafts(self, floor: float = LIKELY_DRAFT) -> list[Offer]:
        """The best draft, before the model has spoken."""
        return await self.offers(1, floor, Source.DRAFT)

    async def offers(self, count: int, floor: float, source: Source) -> list[Offer]:
        """The best candidates that pass. An unlikely draft is left out whatever the floor."""
        draft_floor = max(floor, LIKELY if self._ranking.has_probabilities else LIKELY_DRAFT)
        while True:
            found: dict[Suggestion, Offer] = {}
            for candidate, chance in self._ranking.best_first():
                is_likely = chance >= (floor if candidate.reading else draft_floor)
                if not (is_likely and self._may_check(candidate)):
                    continue
                outcome = await self._outcome(candidate)
                if candidate.is_held:
                    break  # That changes the others' chances.
                if isinstance(outcome, Examined):
                    origin = source if candidate.reading else Source.DRAFT
                    offer = Offer(outcome.judged, origin, outcome.missing_import)
                    found.setdefault(outcome.judged.suggestion, offer)
                if len(found) == count:
                    return list(found.values())
            else:
                return list(found.values())

    def _may_check(self, candidate: Candidate) -> bool:
        drafts = sum(each.reading is None for each in self._outcomes)
        return candidate in self._outcomes or drafts < _MOST_DRAFT_CHECKS

    async def _outcome(self, candidate: Candidate) -> Examined | Silence:
        if candidate not in self._outcomes:
            outcome = self._outcomes[candidate] = await self._examine(candidate)
            candidate.is_held = isinstance(outcome, Examined) and outcome.judged.verdict.held
        return self._outcomes[candidate]

    async def _examine(self, candidate: Candidate) -> Examined | Silence:
        cursor, context = self.cursor, self.cursor.context
        cut_short = bool(candidate.reading and candidate.reading.cut_short)
        fitted = fit(
            context, candidate.text, cursor.intent.extent, cursor.constraints, cut_short=cut_short
        )
        if isinstance(fitted, Silence):
            return fitted
        if fitted not in self._by_suggestion:
            self._by_suggestion[fitted] = await self._examiner.examine(context, fitted)
        return self._by_suggestion[fitted]
