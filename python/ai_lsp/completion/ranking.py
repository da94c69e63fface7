"""Ranks the candidates for one cursor by their score, and checks those that could be shown.

A score estimates the chance that a line is exactly right. The model's probabilities are shares of
a fixed weight, and the draft's odds add to them. What the gate holds cannot be right, so its
weight leaves the total and the others gain.
"""

from dataclasses import dataclass

from ai_lsp.completion.cursor import Cursor
from ai_lsp.completion.fitting import fit
from ai_lsp.completion.model_output import ModelOutput, probability
from ai_lsp.completion.offers import Offer, Origin
from ai_lsp.completion.review import Checked, SuggestionChecker
from ai_lsp.domain.completion import Judged, Silence, Suggestion

# Fitted by tests/benchmarks/suggestions/thresholds.py.
MODEL_WEIGHT = 4.0
SHOW_THRESHOLD = 0.25
# Fitted by tests/benchmarks/suggestions/draft.py.
DRAFT_THRESHOLD = 0.4  # For a draft with no probabilities from a model to weigh it against.
SKIP_MODEL_THRESHOLD = 0.65  # For a draft to be shown without asking the model.

# Some doubt stays, however much of what the model expected has been ruled out.
_MIN_MODEL_SHARE = 0.5
_MAX_DRAFT_CHECKS = 3


@dataclass(eq=False)
class Candidate:
    """A text from the draft, from the model, or from both."""

    text: str
    draft_odds: float = 0.0
    output: ModelOutput | None = None
    # None if the model wrote it and tells no probabilities.
    probability: float | None = 0.0
    is_held: bool = False


class Ranking:
    """Scores candidates. Those with the same first line are one."""

    def __init__(
        self, draft_odds: dict[str, float], suffix: str, model_weight: float = MODEL_WEIGHT
    ) -> None:
        self._suffix, self._model_weight = suffix.strip(), model_weight
        self._by_line: dict[str, Candidate] = {}
        self.has_probabilities = False
        for text, odds in draft_odds.items():
            self._by_line.setdefault(self._first_line(text), Candidate(text)).draft_odds += odds

    def add(self, output: ModelOutput, trust: float = 1.0) -> Candidate:
        """Adds a text of the model's. `trust` scales the probability that the model states."""
        line = self._first_line(output.text)
        candidate = self._by_line.get(line)
        if candidate is None or candidate.output is None:
            draft_odds = candidate.draft_odds if candidate else 0.0
            candidate = self._by_line[line] = Candidate(output.text, draft_odds, output)
        stated = probability(output.first_line)
        if stated is None:
            candidate.probability = None
        else:
            candidate.probability = max(candidate.probability or 0.0, trust * stated)
            self.has_probabilities = True
        return candidate

    def best_first(self) -> list[tuple[Candidate, float]]:
        """The candidates that are not held, each with its score."""
        candidates = [each for each in self._by_line.values() if not each.is_held]
        total = self._odds_beside_draft() + sum(each.draft_odds for each in candidates)
        scored = []
        for candidate in candidates:
            if candidate.probability is None:
                score = 1.0  # Nothing speaks against it.
            else:
                score = (candidate.draft_odds + self._model_weight * candidate.probability) / total
            scored.append((candidate, score))
        return sorted(scored, key=lambda pair: pair[1], reverse=True)

    def _odds_beside_draft(self) -> float:
        """The weight of all that the model might write, less what is held."""
        if not self.has_probabilities:
            return 1.0
        held = sum(each.probability or 0.0 for each in self._by_line.values() if each.is_held)
        rest = sum(each.probability or 0.0 for each in self._by_line.values() if not each.is_held)
        return self._model_weight * max(1 - held, rest, _MIN_MODEL_SHARE)

    def _first_line(self, text: str) -> str:
        """The first line with code, with the blanks before it and without the cursor's suffix."""
        start = len(text) - len(text.lstrip())
        line = text[:start] + text[start:].partition("\n")[0]
        return line.rstrip().removesuffix(self._suffix)


class Candidates:
    """One request's candidates. Each is fitted and checked at most once, when it could be shown."""

    def __init__(
        self, cursor: Cursor, draft_odds: dict[str, float], checker: SuggestionChecker
    ) -> None:
        self.cursor = cursor
        self._ranking = Ranking(draft_odds, cursor.context.suffix)
        self._checker = checker
        self._outcomes: dict[Candidate, Checked | Silence] = {}
        self._checked: dict[Suggestion, Checked] = {}

    async def add(self, output: ModelOutput, trust: float = 1.0) -> Judged | Silence:
        """Adds a text of the model's, and returns its verdict, or why it does not fit."""
        outcome = await self._outcome(self._ranking.add(output, trust))
        return outcome if isinstance(outcome, Silence) else outcome.judged

    async def best_draft(self, threshold: float = DRAFT_THRESHOLD) -> list[Offer]:
        """The best draft that passes, for when the model has written nothing."""
        return await self.best(1, threshold, Origin.DRAFT)

    async def best(self, count: int, threshold: float, model_origin: Origin) -> list[Offer]:
        """The best candidates that pass and reach the threshold."""
        offers: dict[Suggestion, Offer] = {}
        for candidate, score in self._ranking.best_first():
            if score < self._threshold_for(candidate, threshold) or not self._may_check(candidate):
                continue
            outcome = await self._outcome(candidate)
            if candidate.is_held:  # That has changed the others' scores.
                return await self.best(count, threshold, model_origin)
            if isinstance(outcome, Checked):
                origin = model_origin if candidate.output else Origin.DRAFT
                offer = Offer(outcome.judged, origin, outcome.missing_import)
                offers.setdefault(outcome.judged.suggestion, offer)
            if len(offers) == count:
                break
        return list(offers.values())

    def _threshold_for(self, candidate: Candidate, threshold: float) -> float:
        """Raises the threshold for a draft, which must be likely even when the user asks."""
        if candidate.output:
            return threshold
        minimum = SHOW_THRESHOLD if self._ranking.has_probabilities else DRAFT_THRESHOLD
        return max(threshold, minimum)

    def _may_check(self, candidate: Candidate) -> bool:
        checked_drafts = [each for each in self._outcomes if each.output is None]
        return candidate in self._outcomes or len(checked_drafts) < _MAX_DRAFT_CHECKS

    async def _outcome(self, candidate: Candidate) -> Checked | Silence:
        if candidate not in self._outcomes:
            outcome = self._outcomes[candidate] = await self._fit_and_check(candidate)
            candidate.is_held = isinstance(outcome, Checked) and outcome.judged.verdict.held
        return self._outcomes[candidate]

    async def _fit_and_check(self, candidate: Candidate) -> Checked | Silence:
        cursor, context = self.cursor, self.cursor.context
        cut_short = candidate.output is not None and candidate.output.cut_short
        fitted = fit(
            context, candidate.text, cursor.intent.extent, cursor.constraints, cut_short=cut_short
        )
        if isinstance(fitted, Silence):
            return fitted
        if fitted not in self._checked:
            self._checked[fitted] = await self._checker.check(context, fitted)
        return self._checked[fitted]
