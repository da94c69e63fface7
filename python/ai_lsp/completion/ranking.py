"""The candidates for one cursor, by the chance that each is exactly right.

The model's probabilities are shares of a fixed weight, and the draft's odds add to them. What
the gate holds cannot be right, so its weight leaves the total and the others gain.
"""

from dataclasses import dataclass

from ai_lsp.completion.likelihood import probability
from ai_lsp.completion.readings import Reading

# The chances that a candidate needs, chosen on the benchmark's tuning packages.
LIKELY = 0.25
LIKELY_DRAFT = 0.4  # With no probabilities from a model to weigh it against.
SURE = 0.6  # For a draft to be shown without asking the model.

_MODEL_WEIGHT = 4.0


@dataclass(eq=False)
class Candidate:
    """`reading` is None for a draft that the model has not written."""

    text: str
    odds: float = 0.0
    reading: Reading | None = None
    probability: float = 0.0
    # Its model gives no probabilities, so nothing speaks against it.
    is_unrated: bool = False
    is_held: bool = False


class Ranking:
    def __init__(self, draft_odds: dict[str, float], suffix: str) -> None:
        self._suffix = suffix.strip()
        self._by_line: dict[str, Candidate] = {}
        self.has_probabilities = False
        for text, odds in draft_odds.items():
            self._by_line.setdefault(self._key(text), Candidate(text)).odds += odds

    def add(self, reading: Reading, trust: float) -> Candidate:
        """`trust` scales the probability that the model states."""
        key, chance = self._key(reading.text), probability(reading.first_line)
        known = self._by_line.get(key)
        if known is None or known.reading is None:
            odds = known.odds if known else 0.0
            known = self._by_line[key] = Candidate(reading.text, odds, reading)
        known.probability, known.is_unrated = (
            max(known.probability, trust * (chance or 0.0)),
            chance is None,
        )
        self.has_probabilities |= chance is not None
        return known

    def best_first(self) -> list[tuple[Candidate, float]]:
        candidates = [each for each in self._by_line.values() if not each.is_held]
        held = sum(each.probability for each in self._by_line.values() if each.is_held)
        written = sum(each.probability for each in candidates)
        # Some doubt stays, however much of what the model expected has been ruled out.
        model = _MODEL_WEIGHT * max(1 - held, written, 0.5) if self.has_probabilities else 1.0
        total = model + sum(each.odds for each in candidates)
        chances = [
            (
                each,
                1.0 if each.is_unrated else (each.odds + _MODEL_WEIGHT * each.probability) / total,
            )
            for each in candidates
        ]
        return sorted(chances, key=lambda pair: -pair[1])

    def _key(self, text: str) -> str:
        """The first line. One that leaves the cursor's line alone is never the draft's."""
        start = len(text) - len(text.lstrip())
        return (text[:start] + text[start:].partition("\n")[0]).rstrip().removesuffix(self._suffix)
