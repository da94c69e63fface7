"""How long a warm verdict takes, dependents and probes included, beside the checker's full run.

The edits are those of the accuracy benchmark, each kind as often as any other. None is repeated.
"""

import argparse
import asyncio
import itertools
import os
import random
import statistics
import time

from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from tests.benchmarks.corpus import PACKAGES, Kind, Package
from tests.benchmarks.edit_cases import BREAKING, HARMLESS, Editor
from tests.benchmarks.edit_oracle import Oracle
from tests.support.caches import HOME
from tests.support.projects import open_checkers

PROJECTS = (
    Package("mypy", "1.16.1", Kind.TYPED_PYTHON, "mypy", left_out=("typeshed", "test", "*.so")),
    Package("effect", "2.0.0", Kind.TYPESCRIPT, "src"),
    *(package for package in PACKAGES if package.name in ("flask", "@tanstack/query-core")),
)
_KINDS = (*BREAKING, *HARMLESS)
_FULL_RUNS = 3


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=63, help="for each project")
    parser.add_argument("--only", nargs="*", help="names of packages")
    arguments = parser.parse_args()
    os.environ["AI_LSP_HOME"] = str(HOME)
    print(
        "| Project | Lines | First verdict | Median | 90th percentile | Full run | Median's share |"
    )
    print("|---|---|---|---|---|---|---|")
    for package in PROJECTS:
        if not arguments.only or package.name in arguments.only:
            print(await _measure(package, arguments.edits), flush=True)


async def _measure(package, edits):
    editor, times = Editor(package.files(), random.Random(package.name)), []
    async with open_checkers(package.root, checker_timeout=300) as checkers:
        gate = Gate(checkers)
        # One round of every kind warms the checker up.
        for kind in itertools.islice(itertools.cycle(_KINDS), len(_KINDS) + edits):
            changes, began = editor.make(kind), time.perf_counter()
            report = await gate.judge(changes, Stage.FINISHED)
            times.append((time.perf_counter() - began) * 1000)
            if report.verdict.held and not report.verdict.findings:
                raise SystemExit(report.verdict.reason)
    oracle, warm = Oracle(package, package.root), times[len(_KINDS) :]
    full = statistics.median(_milliseconds(oracle.run) for _ in range(_FULL_RUNS))
    median, slow = statistics.median(warm), statistics.quantiles(warm, n=10)[-1]
    lines = sum(text.count(b"\n") for text in editor.texts.values())
    cells = " | ".join(f"{each:,.0f} ms" for each in (times[0], median, slow, full))
    return f"| {package.name} {package.version} | {lines:,} | {cells} | {median / full:.0%} |"


def _milliseconds(run):
    began = time.perf_counter()
    run()
    return (time.perf_counter() - began) * 1000


if __name__ == "__main__":
    asyncio.run(main())
