"""How often correct code is kept from the user, and how often damaged code is.

The true text of real packages goes through the editor's pipeline as if a model had written it.
"""

import argparse
import asyncio
import os
import sys
from collections import Counter, defaultdict
from enum import StrEnum
from random import Random

from ai_lsp.completion.review import review
from ai_lsp.domain.completion import Silence, Suggestion
from ai_lsp.gate.ghost import check_suggestion
from tests.benchmarks.corpus import Kind, packages_of
from tests.benchmarks.holes import Damage, Situation, block_hole, damaged, line_hole
from tests.support.caches import HOME
from tests.support.projects import open_checkers

BLOCK = "Whole block, gate alone"
CLOSER_ALONE = "Doubled closer, gate alone"


class Outcome(StrEnum):
    TRUE = "true"  # The user gets exactly the true text.
    HELD = "held"
    SILENT = "silent"
    SHORTENED = "shortened"  # The user gets only a beginning of it.
    OTHER = "other"  # The user gets some other text.


async def measure(kind, options):
    """Each column's outcomes. The packages of a kind share its samples evenly."""
    counts, packages = defaultdict(Counter), packages_of(kind)
    for package in packages:
        settings = {"python_checker": options.python_checker, "checker_timeout": 120}
        async with open_checkers(package.fetch(), **settings) as checkers:
            for column, hole in _cases(package, -(-options.samples // len(packages)), options):
                judge = _by_gate if column in (BLOCK, CLOSER_ALONE) else by_pipeline
                outcome, detail = await judge(hole, checkers)
                counts[column][outcome] += 1
                is_true = hole.written == hole.truth
                if (
                    options.verbose
                    and outcome is not Outcome.TRUE
                    and (is_true or outcome is Outcome.OTHER)
                ):
                    explain(column, hole, outcome, detail)
    return counts


def _cases(package, count, options):
    files = package.files()
    sizes = [path.stat().st_size for path in files]
    for column in (*Situation, BLOCK, *Damage):
        if options.only and not any(word.lower() in column.lower() for word in options.only):
            continue
        random, holes = Random(f"{options.seed} {package.name} {column}"), []
        while len(holes) < count:
            (path,) = random.choices(files, sizes)
            if hole := _hole(path, column, random):
                holes.append(hole)
        for hole in sorted(holes, key=lambda hole: hole.context.path):
            yield column, hole
            if column is Damage.CLOSER:
                yield CLOSER_ALONE, hole


def _hole(path, column, random):
    if column == BLOCK:
        return block_hole(path, random)
    if isinstance(column, Situation):
        return line_hole(path, column, random)
    hole = line_hole(path, random.choice(list(Situation)), random)
    return hole and damaged(hole, column, random)


async def by_pipeline(hole, checkers):
    result = await review(hole.context, hole.written, checkers)
    if isinstance(result, Silence):
        return Outcome.SILENT, result.reason
    return _outcome(hole, result.suggestion, result.verdict)


async def _by_gate(hole, checkers):
    suggestion = Suggestion(hole.written, len(hole.context.suffix))
    return _outcome(hole, suggestion, await check_suggestion(checkers, hole.context, suggestion))


def _outcome(hole, suggestion, verdict):
    if verdict.held and not verdict.findings:
        raise SystemExit(f"A checker failed, which would pass for a catch: {verdict.reason}")
    if verdict.held:
        return Outcome.HELD, f"{suggestion.text!r} {verdict.findings[0].code}: {verdict.reason}"
    detail = f"{suggestion.text!r} in place of {suggestion.replaces}"
    if suggestion.applied_to(hole.context) == hole.true_file:
        return Outcome.TRUE, detail
    return Outcome.SHORTENED if hole.truth.startswith(suggestion.text) else Outcome.OTHER, detail


def explain(column, hole, outcome, detail):
    context = hole.context
    place = f"{context.path.name}:{context.above.count(chr(10)) + 1}"
    print(
        f"{column}: {outcome} {place} {context.prefix.lstrip()!r} + {hole.written[:120]!r} + "
        f"{context.after[:50]!r}\n    {detail[-260:]}",
        file=sys.stderr,
    )


def _report(results):
    lost = (Outcome.HELD, Outcome.SILENT, Outcome.SHORTENED, Outcome.OTHER)
    kept_back = (Outcome.HELD, Outcome.SILENT)
    print("True text held, withheld or altered (in brackets: held by the gate)\n")
    _table(
        results,
        {
            column: lambda counts, column=column: (
                f"{_share(counts[column], lost)} ({_share(counts[column], [Outcome.HELD])})"
            )
            for column in (*Situation, BLOCK)
        },
    )
    print("\nDamaged text held or withheld\n")
    shares = {
        **{damage: (damage, kept_back) for damage in Damage},
        "Doubled closer, mended by fitting": (Damage.CLOSER, [Outcome.TRUE]),
        "Doubled closer, cut off by fitting": (Damage.CLOSER, [Outcome.SHORTENED]),
        CLOSER_ALONE: (CLOSER_ALONE, kept_back),
    }
    _table(
        results,
        {
            title: lambda counts, column=column, outcomes=outcomes: _share(counts[column], outcomes)
            for title, (column, outcomes) in shares.items()
        },
    )


def _table(results, cells):
    print(f"| Code | Samples a cell | {' | '.join(cells)} |\n|{'---|' * (len(cells) + 2)}")
    for kind, counts in results.items():
        samples = max(column.total() for column in counts.values())
        print(f"| {kind} | {samples} | {' | '.join(cell(counts) for cell in cells.values())} |")


def _share(counts, outcomes):
    return f"{sum(counts[each] for each in outcomes) / counts.total():.1%}" if counts else "-"


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--samples", type=int, default=400, help="for each cell")
    parser.add_argument("--kinds", nargs="+", choices=[kind.name.lower() for kind in Kind])
    parser.add_argument("--only", nargs="+", help="words from the titles of the wanted columns")
    parser.add_argument("--python-checker", choices=("ty", "pyright"), default="ty")
    parser.add_argument("--verbose", action="store_true", help="list each wrong outcome")
    options = parser.parse_args()
    os.environ["AI_LSP_HOME"] = str(HOME)
    kinds = [Kind[name.upper()] for name in options.kinds] if options.kinds else Kind
    _report({kind: await measure(kind, options) for kind in kinds})


if __name__ == "__main__":
    asyncio.run(main())
