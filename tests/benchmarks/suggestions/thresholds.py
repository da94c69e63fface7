"""Fits the two numbers that depend on the model: its weight, and the score for staying quiet.

The evidence is the draft and the model's first attempt at each cursor of the tuning packages.
"""

import math
import sys

from ai_lsp.completion.model_output import ModelOutput
from ai_lsp.completion.ranking import MODEL_WEIGHT, SHOW_THRESHOLD, Ranking
from ai_lsp.models.base import Piece
from tests.benchmarks.suggestions import cursors, workbench
from tests.benchmarks.suggestions.intervals import print_table
from tests.benchmarks.suggestions.workbench import ask

# The share of the shown suggestions that should be exactly right.
PRECISION = 0.8

_THRESHOLDS = [step / 20 for step in range(20)]
_MODEL_WEIGHTS = (0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 32.0)
_MIN_PROBABILITY = 1e-6


async def report(options):
    cases = [
        case for package in cursors.packages("tuning") for case in await _cases(package, options)
    ]
    weight = min(_MODEL_WEIGHTS, key=lambda weight: _loss(cases, weight))
    best = [scored[0] for case in cases if (scored := _scores(case, weight))]
    print(f"{options.model} at {len(cases)} cursors of the tuning packages\n")
    print_table(
        ("", "Shipped", "Fitted"),
        [
            ("MODEL_WEIGHT", MODEL_WEIGHT, weight),
            ("SHOW_THRESHOLD", SHOW_THRESHOLD, lowest_threshold(best, PRECISION)),
        ],
    )
    rows = []
    for threshold in _THRESHOLDS[::2]:
        if shown := _shown(best, threshold):
            shares = len(shown) / len(cases), sum(shown) / len(cases), sum(shown) / len(shown)
            rows.append((threshold, *(f"{share:.1%}" for share in shares)))
    print_table(("Threshold", "Shown", "Exactly right", "Right among shown"), rows)


def lowest_threshold(scored, precision):
    """The lowest score from which on that share is right, given pairs of score and rightness."""
    for threshold in _THRESHOLDS:
        shown = _shown(scored, threshold)
        if shown and sum(shown) >= precision * len(shown):
            return threshold
    return "none reaches it"


def _shown(scored, threshold):
    return [is_right for score, is_right in scored if score >= threshold]


async def _cases(package, options):
    cases = []
    with workbench.scratch_copy(package) as root:
        async with workbench.server(root, options) as client:
            for holes in cursors.stretches(package, "tuning")[: options.stretches]:
                print(f"{package.name}: {holes[0].name}", file=sys.stderr)
                await ask(client, "benchmark/use", {"remembers": True, "new_window": True})
                for hole in holes:
                    with workbench.opened(client, hole):
                        place = {"uri": client.uri(hole.name), "offset": len(hole.before)}
                        evidence = await ask(client, "benchmark/evidence", place)
                    cases.append(evidence | {"truth": hole.truth})
    return cases


def _scores(case, weight):
    """The score of each candidate that is not held, and whether it is right. The best is first."""
    ranking = Ranking(case["draft_odds"], "", weight)
    piece = Piece(case["line"], math.log(max(case["probability"], _MIN_PROBABILITY)))
    written = ranking.add(ModelOutput((piece,)))
    written.is_held = case["is_held"]
    scores = []
    for candidate, score in ranking.best_first():
        text = case["fitted"] if candidate is written else candidate.text
        if text.strip():
            scores.append((score, text.rstrip() == case["truth"]))
    return scores


def _loss(cases, weight):
    """The negative log-likelihood of the true lines."""
    loss = 0.0
    for case in cases:
        scores = _scores(case, weight)
        right = sum(score for score, is_right in scores if is_right)
        none_right = 1 - sum(score for score, _ in scores)
        loss -= math.log(max(right or none_right, _MIN_PROBABILITY))
    return loss
