"""How often the rest of a line is suggested exactly, through the real server.

It first prints the thresholds that fit the model on the tuning packages, beside the shipped ones.
Then it measures the shipped pipeline against the token-healed model alone. A suggestion is right
if accepting it gives the original file. The model's replies are kept on disk, so a run that was
stopped resumes quickly.
"""

import argparse
import asyncio
import json
import re
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from ai_lsp.languages.registry import language_id
from tests.benchmarks.suggestions import cursors, thresholds, workbench
from tests.benchmarks.suggestions.command_line import CommandLine
from tests.benchmarks.suggestions.intervals import percent, points, print_table, times
from tests.benchmarks.suggestions.workbench import ask

HEALED, PRODUCT = "Token-healed, alone", "AI LSP"
# AI LSP reads furthest, so it goes first and leaves the baseline its reply in the memo.
_PIPELINES = {PRODUCT: "Pipeline", HEALED: "ModelAlone"}


@dataclass
class Result:
    shown: str | None
    is_right: bool
    has_own_error: bool = False
    breaks: bool = False


async def main(options):
    await workbench.fetch_tools(options)
    if options.only != "accuracy":
        await thresholds.report(options)
    if options.only != "thresholds":
        await _report_accuracy(options)


async def _report_accuracy(options):
    groups = []
    for package in cursors.packages(options.set):
        if options.package in (None, package.name):
            groups += await _measure(package, options)
    if options.details:
        details = [
            {"package": name} | {row: asdict(result) for row, result in results.items()}
            for name, group in groups
            for results in group
        ]
        options.details.write_text(json.dumps(details, indent=1))
    _report(groups)


async def _measure(package, options):
    groups = []
    with workbench.scratch_copy(package) as root, workbench.scratch_copy(package) as second:
        judge = CommandLine(package, second)
        sources = [path.read_text(encoding="utf-8") for path in package.files()]
        async with workbench.server(root, options) as client:
            for holes in cursors.stretches(package, options.set)[: options.stretches]:
                print(f"{package.name}: {holes[0].name}", file=sys.stderr)
                fresh = {"remembers": True, "new_window": True}
                await ask(client, "benchmark/use", fresh)
                group = [await _at(client, hole, sources, judge) for hole in holes]
                groups.append((package.name, group))
    return groups


async def _at(client, hole, sources, judge):
    results = {}
    with workbench.opened(client, hole) as position:
        await _refuse_leak(client, hole, sources)
        for row, pipeline in _PIPELINES.items():
            await ask(client, "benchmark/use", {"pipeline": pipeline})
            params = client.completion_params(hole.name, position)
            items = (await ask(client, "textDocument/inlineCompletion", params))["items"]
            if re.match("The suggestion failed|The model('s engine| did)", client.status["reason"]):
                raise SystemExit(client.status["reason"])
            results[row] = _result(hole, items[0]["insertText"] if items else None)
            if items and not results[row].is_right:
                errors = await asyncio.to_thread(judge.errors, hole, results[row].shown)
                results[row].has_own_error, results[row].breaks = errors
    return results


def _result(hole, shown):
    return Result(shown, shown is not None and shown.rstrip() == hole.truth)


async def _refuse_leak(client, hole, sources):
    """A line that the package has only once must be unknown to the index."""
    stem = hole.before.rpartition("\n")[2].lstrip()
    line = stem + hole.truth
    question = {"prefix": line[:-1], "language": language_id(Path(hole.name))}
    known = await ask(client, "benchmark/indexed", question)
    if line in known and sum(text.count(line) for text in sources) == 1:
        raise SystemExit(f"The index still knows the removed line {line!r} of {hole.name}.")


def _report(groups):
    def pairs(top, bottom=lambda results: 1, package=None):
        chosen = [group for name, group in groups if package in (None, name)]
        return [(sum(map(top, group)), sum(map(bottom, group))) for group in chosen]

    def right(row):
        return lambda results: results[row].is_right

    def shown(row):
        return lambda results: results[row].shown is not None

    def gain(row, above):
        return points(pairs(lambda results: results[row].is_right - results[above].is_right))

    def faults(row):
        own = sum(top for top, _ in pairs(lambda results: results[row].has_own_error))
        return (
            f"{own}: {percent(pairs(lambda results: results[row].has_own_error, shown(row)))}",
            percent(pairs(lambda results: results[row].breaks, shown(row))),
        )

    names = [HEALED, PRODUCT]
    print(f"{sum(len(group) for _, group in groups)} cursors, with 95% intervals\n")
    print_table(
        ("", "Shown", "Exactly right", "Points over the row above", "Right among shown"),
        (
            (
                *(row, percent(pairs(shown(row))), percent(pairs(right(row)))),
                *(gain(row, above) if above else "", percent(pairs(right(row), shown(row)))),
            )
            for above, row in zip([None, *names], names, strict=False)
        ),
    )
    ratio = times(pairs(right(PRODUCT), right(HEALED)))
    print(f"AI LSP is exactly right {ratio} times as often as the token-healed model alone.\n")
    print_table(
        (
            "Of those shown, by the checker's command line",
            "A certain error of its own",
            "Any new error",
        ),
        ((row, *faults(row)) for row in names),
    )
    print_table(
        ("Package", "Token-healed: exactly right", "AI LSP: exactly right", "Right among shown"),
        (
            (
                *(name, *(percent(pairs(right(row), package=name)) for row in (HEALED, PRODUCT))),
                percent(pairs(right(PRODUCT), shown(PRODUCT), name)),
            )
            for name in dict(groups)
        ),
    )


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("thresholds", "accuracy"))
    parser.add_argument("--set", choices=cursors.SETS, default="reporting")
    parser.add_argument("--package", help="only this one of the set")
    parser.add_argument("--stretches", type=int, help="only so many in each package")
    parser.add_argument("--details", type=Path, help="write every suggestion to this JSON file")
    workbench.add_model_options(parser)
    return parser.parse_args()


if __name__ == "__main__":
    asyncio.run(main(arguments()))
