"""Fits the draft's weights and its two thresholds on the tuning packages. It needs no model.

The weights make the true endings of seeded lines as likely as they can be. The search starts from
neutral values, and not from the shipped ones.
"""

import asyncio
import math
import os
from dataclasses import asdict, replace

from ai_lsp.completion.draft import DraftWeights, collect_votes, tally
from ai_lsp.completion.ranking import DRAFT_THRESHOLD, SKIP_MODEL_THRESHOLD, Ranking
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import language_id
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing
from tests.benchmarks.suggestions import cursors
from tests.benchmarks.suggestions.intervals import print_table
from tests.benchmarks.suggestions.thresholds import PRECISION, lowest_threshold
from tests.support.caches import HOME

_CURSORS_IN_A_PACKAGE = 500
_STEPS = (2.0, 1.4, 1.15, 1.05)
# A draft that keeps the model from being asked must be surer than one that is merely shown.
_PRECISION_TO_SKIP_MODEL = 0.9


async def main():
    os.environ["AI_LSP_HOME"] = str(HOME)
    cases = [case for package in cursors.packages("tuning") for case in await _cases(package)]
    weights = _fit(cases)
    best = [_best_draft(votes, truth, weights) for votes, truth in cases if votes]
    shipped = asdict(DraftWeights())
    rows = [(name, shipped[name], f"{value:.2g}") for name, value in asdict(weights).items()]
    rows += [
        ("DRAFT_THRESHOLD", DRAFT_THRESHOLD, lowest_threshold(best, PRECISION)),
        (
            "SKIP_MODEL_THRESHOLD",
            SKIP_MODEL_THRESHOLD,
            lowest_threshold(best, _PRECISION_TO_SKIP_MODEL),
        ),
    ]
    print(f"{len(cases)} cursors of the tuning packages\n")
    print_table(("", "Shipped", "Fitted"), rows)


async def _cases(package):
    """The votes at each cursor, and the true ending."""
    cases, root = [], package.fetch()
    async with closing(WorkspaceIndex(root, Settings())) as index:
        await index.ready()
        for hole in cursors.scattered(package, _CURSORS_IN_A_PACKAGE):
            path = root / hole.name
            context = CompletionContext.between(hole.before, hole.after, language_id(path), path)
            cases.append((collect_votes(context, index), hole.truth))
    return cases


def _fit(cases):
    """Scales one weight at a time for as long as that helps, in ever smaller steps."""
    best = DraftWeights(**dict.fromkeys(asdict(DraftWeights()), 1.0) | {"per_character": 0.01})
    best_loss = _loss(cases, best)
    for step in _STEPS:
        previous = None
        while best != previous:
            previous = best
            for name in asdict(best):
                for factor in (step, 1 / step):
                    trial = replace(best, **{name: getattr(best, name) * factor})
                    if (loss := _loss(cases, trial)) < best_loss:
                        best, best_loss = trial, loss
                        break
    return best


def _loss(cases, weights):
    """The negative log-likelihood of the true endings. One that has no vote has odds of 1."""
    loss = 0.0
    for votes, truth in cases:
        odds = tally(votes, weights)
        loss -= math.log(odds.get(truth, 1.0) / (1 + sum(odds.values())))
    return loss


def _best_draft(votes, truth, weights):
    candidate, score = Ranking(tally(votes, weights), "").best_first()[0]
    return score, candidate.text == truth


if __name__ == "__main__":
    asyncio.run(main())
