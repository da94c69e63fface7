"""How many breaking edits the gate holds, and how many harmless ones.

A breaking edit counts if the checker's full run finds a new error. A move or a rename counts as
harmless if it finds none; comments, and real functions written back, are harmless as they are.
"""

import argparse
import asyncio
import itertools
import os
import random
import re
import sys
from collections import Counter, defaultdict
from dataclasses import replace

from ai_lsp.changes.difference import Difference
from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from tests.benchmarks.corpus import Kind, packages_of
from tests.benchmarks.edit_cases import BREAKING, HARMLESS, Editor
from tests.benchmarks.edit_oracle import Oracle, copy_of
from tests.support.caches import HOME
from tests.support.projects import open_checkers

_TYPED = (Kind.TYPED_PYTHON, Kind.TYPESCRIPT)
_COLUMNS = (
    "Breaking edits held",
    "of those, visible only in another file",
    "Broken files named",
    "Harmless edits held",
    "Written back with a suppression, held",
)
_MAX_TRIES = 10  # For each edit that is wanted.


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="report")
    parser.add_argument("--edits", type=int, default=42, help="each way, for each package")
    parser.add_argument("--only", nargs="*", help="names of packages")
    arguments = parser.parse_args()
    os.environ["AI_LSP_HOME"] = str(HOME)
    tallies = defaultdict(Counter)
    for kind in (*_TYPED, Kind.DJANGO, Kind.PANDAS):
        for package in packages_of(kind):
            if not arguments.only or package.name in arguments.only:
                tally = await _measure(package, arguments.seed, arguments.edits)
                print(_row(package.name, tally), file=sys.stderr, flush=True)
                for row in (kind, "All typed code") if kind in _TYPED else (kind,):
                    tallies[row] += tally
    print(f"| Code | {' | '.join(_COLUMNS)} |\n|---|---|---|---|---|---|")
    for name in sorted(tallies, key=lambda name: (name not in _TYPED, name)):
        print(_row(name, tallies[name]))


async def _measure(package, seed, edits):
    editor, tally = Editor(package.files(), random.Random(f"{seed} {package.name}")), Counter()
    # Dynamic code has so few of these that the search for them would take most of the run.
    wanted_elsewhere = edits // 3 if package.kind in _TYPED else 0
    async with open_checkers(package.root, checker_timeout=300) as checkers:
        gate = Gate(checkers)
        await gate.judge_file(package.files()[0])
        with copy_of(package) as copy:
            oracle = await Oracle.of(package, copy)
            for kind, changes, broken in _breaking(editor, oracle, edits, wanted_elsewhere):
                report = await gate.judge(changes, Stage.FINISHED)
                # A HOLD for a late checker is no catch.
                named = {finding.place.path for finding in report.verdict.findings}
                _count(tally, 0, [bool(named)])
                _count(tally, 1, [bool(named)] if changes[0].path not in broken else [])
                _count(tally, 2, [path in named for path in broken])
                if not broken <= named:
                    _explain(
                        f"{kind} breaks {sorted(map(str, broken - named))[:3]}",
                        changes,
                        report,
                        package,
                    )
            for kind, changes in _harmless(editor, oracle, edits):
                report = await gate.judge(changes, Stage.FINISHED)
                # The gate is meant to hold these, so they have a column of their own.
                is_silencing = kind == "write_back" and _suppressions(
                    changes[0].after
                ) > _suppressions(changes[0].before)
                _count(tally, 4 if is_silencing else 3, [report.verdict.held])
                if report.verdict.held and not is_silencing:
                    _explain(f"{kind} is harmless", changes, report, package)
    return tally


def _breaking(editor, oracle, edits, wanted_elsewhere):
    """Where the package allows it, `wanted_elsewhere` of them show only in another file."""
    elsewhere = found = 0
    for tries, kind in enumerate(itertools.cycle(BREAKING)):
        only_elsewhere = (
            edits - found <= wanted_elsewhere - elsewhere and tries < edits * _MAX_TRIES
        )
        if found == edits:
            return
        if only_elsewhere and kind in ("change_type", "misspell_member"):
            continue
        changes = editor.make(kind)
        broken = oracle.broken_by(changes)
        if broken and not (only_elsewhere and changes[0].path in broken):
            found, elsewhere = found + 1, elsewhere + (changes[0].path not in broken)
            yield kind, changes, broken


def _harmless(editor, oracle, edits):
    for kind in itertools.islice(itertools.cycle(HARMLESS), edits):
        for _ in range(_MAX_TRIES):
            changes = editor.make(kind)
            if kind in ("comment", "write_back") or not oracle.broken_by(changes):
                yield kind, changes
                break


def _suppressions(text):
    return len(re.findall(r"# *(type|ty|pyright): *ignore|@ts-(ignore|expect-error)", text))


def _count(tally, column, outcomes):
    tally[column, "all"] += len(outcomes)
    tally[column, "yes"] += sum(outcomes)


def _row(name, tally):
    counts = [(tally[column, "yes"], tally[column, "all"]) for column in range(len(_COLUMNS))]
    cells = (f"{yes} of {total} ({yes / (total or 1):.1%})" for yes, total in counts)
    return f"| {name} | {' | '.join(cells)} |"


def _explain(title, changes, report, package):
    (hunk, *_) = (difference := Difference(changes[0])).hunks
    old, new = difference.before.content(hunk.old.start), difference.after.content(hunk.new.start)
    print(f"\n{title}: {changes[0].path}:{hunk.new.start + 1}\n-{old}\n+{new}", file=sys.stderr)
    print(describe(replace(report, probes=()), package.root)[:1200], file=sys.stderr, flush=True)


if __name__ == "__main__":
    asyncio.run(main())
