"""Whether a finished verdict's new errors are exactly those of the checker's full run.

Errors are compared by file and code, counted or not. A rename also rewords old errors, and an edit
may mend one error and cause its like, so the full run's are taken both with and without messages.
"""

import argparse
import asyncio
import itertools
import os
import random
from collections import Counter

from ai_lsp.domain.findings import Severity
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from tests.benchmarks.corpus import Kind, packages_of
from tests.benchmarks.edit_cases import BREAKING, Editor
from tests.benchmarks.edit_oracle import Oracle, by_code, copy_of
from tests.support.caches import HOME
from tests.support.projects import open_checkers

_KINDS = (*BREAKING, "change_result", "comment", "move", "rename_everywhere")


async def compare(package, seed, count):
    """For each edit: its kind, the gate's new errors, and the full run's in both ways."""
    editor = Editor(package.files(), random.Random(f"{seed} {package.name}"))
    async with open_checkers(package.root, checker_timeout=300) as checkers:
        gate = Gate(checkers)
        with copy_of(package) as copy:
            oracle = await Oracle.of(package, copy)
            for kind in itertools.islice(itertools.cycle(_KINDS), count):
                changes = editor.make(kind)
                report = await gate.judge(changes, Stage.FINISHED)
                ours = Counter(
                    (each.place.path.relative_to(package.root).as_posix(), each.code)
                    for each in (*report.verdict.findings, *report.notes)
                    if each.severity is Severity.ERROR and each.checker in ("ty", "typescript")
                )
                after, before = oracle.run_with(changes), oracle.baseline
                yield kind, ours, (by_code(after) - by_code(before), by_code(after - before))


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", default="report")
    parser.add_argument("--edits", type=int, default=63, help="for each package")
    parser.add_argument("--only", nargs="*", help="names of packages")
    arguments = parser.parse_args()
    os.environ["AI_LSP_HOME"] = str(HOME)
    print("| Package | Edits | With new errors | Exactly the same |\n|---|---|---|---|")
    for package in (*packages_of(Kind.TYPED_PYTHON), *packages_of(Kind.TYPESCRIPT)):
        if arguments.only and package.name not in arguments.only:
            continue
        failing = same = 0
        async for kind, ours, theirs in compare(package, arguments.seed, arguments.edits):
            failing += bool(theirs[0])
            same += ours in theirs
            if ours not in theirs:
                print(f"  {kind}: lacks {dict(theirs[0] - ours)}, adds {dict(ours - theirs[0])}")
        print(f"| {package.name} | {arguments.edits} | {failing} | {same} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
