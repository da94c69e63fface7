"""Replays the commits that real projects have merged, whole and half done, as `verify` would.

A merged commit should pass. With one file's part left out it should be held, if the project's own
checker then finds an error that neither the commit nor its parent has. Only commits that change
source code are replayed. Each clone's packages are installed as its commits declare them.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import re
import time
from collections import Counter
from pathlib import Path

from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.checkers import Checkers
from ai_lsp.domain.reports import describe_finding
from ai_lsp.domain.verdicts import ReasonCode
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from ai_lsp.languages.checking import covers, is_data
from ai_lsp.settings.schema import Settings
from tests.benchmarks.clones import Clone
from tests.support.caches import HOME

_COLUMNS = {
    "commits": "Commits",
    "falsely held": "Held",
    "rightly held": "Held, and its checker fails too",
    "person": "Needs a person",
    "half": "Half done and failing",
    "half held": "Of those, held",
}
_TEST = re.compile(r"(^|[/._-])(tests?|specs?)[/._-]")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", help="they are checked out at other commits")
    parser.add_argument("--commits", type=int, default=25, help="for each clone, from HEAD back")
    parser.add_argument(
        "--checker", help="the project's own command; it turns half-done commits on"
    )
    parser.add_argument("--install", help="a command that installs its packages, if it is unusual")
    parser.add_argument(
        "--results", type=Path, help="a file of JSON lines, from which a run resumes"
    )
    arguments = parser.parse_args()
    os.environ.setdefault("AI_LSP_HOME", str(HOME))
    print(f"| Project | {' | '.join(_COLUMNS.values())} |\n|{'---|' * (len(_COLUMNS) + 1)}")
    for path in arguments.clones:
        clone = Clone(path, arguments.install, arguments.checker)
        try:
            rows = asyncio.run(_replay(clone, arguments.commits, arguments.results))
        finally:
            clone.check_out(clone.tip)
        counts = Counter(outcome for row in rows for outcome in ("commits", *row["outcomes"]))
        cells = " | ".join(str(counts[column]) for column in _COLUMNS)
        print(f"| {clone.root.name} {clone.tip[:9]} | {cells} |", flush=True)


async def _replay(clone, count, results):
    lines = results.read_text().splitlines() if results and results.exists() else ()
    known = {row["commit"]: row for row in map(json.loads, lines)}
    changed = ((commit, list(filter(_is_source, paths))) for commit, paths in clone.commits())
    chosen = list(itertools.islice((each for each in changed if each[1]), count))
    checkers = Checkers(clone.root, Settings())
    try:
        for commit, sources in chosen:
            if commit not in known:
                known[commit] = row = await _commit(clone, Gate(checkers), commit, sources)
                for line in row["details"]:
                    print(f"  {commit[:9]}: {line}", flush=True)
                if results:
                    with results.open("a") as file:
                        print(json.dumps(row), file=file)
    finally:
        await checkers.close()
    return [known[commit] for commit, _ in chosen]


async def _commit(clone, gate, commit, sources):
    clone.check_out(commit)
    clone.install()
    began = time.monotonic()
    verdict = await _verify(clone, gate, commit)
    row = {"commit": commit, "seconds": time.monotonic() - began, "outcomes": [], "details": []}
    if set(verdict.codes) == {ReasonCode.NEEDS_PERSON}:
        row["outcomes"].append("person")
    elif verdict.held:
        is_right = clone.checker and _errors_at(clone, commit) - _errors_at(clone, f"{commit}~")
        row["outcomes"].append("rightly held" if is_right else "falsely held")
        row["details"] += [f"{row['outcomes'][0]}: {verdict.reason}", *_quoted(verdict, clone)]
    if clone.checker and len(sources) > 1:
        await _half_done(clone, gate, commit, sources, row)
    return row


async def _half_done(clone, gate, commit, sources, row):
    """Leaves out a file of the program where there is one, since a test's part is rarely missed."""
    names = [path.relative_to(clone.root).as_posix() for path in sources]
    name = random.Random(commit).choice([each for each in names if not _TEST.search(each)] or names)

    def leave_out():
        clone.check_out(commit)
        clone.git("restore", f"--source={commit}~", "--staged", "--worktree", "--", name)

    leave_out()
    errors = clone.errors()
    for side in (commit, f"{commit}~"):
        errors -= _errors_at(clone, side) if errors else Counter()
    if errors:
        leave_out()
        verdict = await _verify(clone, gate, commit)
        is_held = verdict.held and set(verdict.codes) != {ReasonCode.NEEDS_PERSON}
        row["outcomes"] += ["half", "half held"] if is_held else ["half"]
        if not is_held:
            row["details"].append(f"missed without {name}: {next(iter(errors))}")


async def _verify(clone, gate, commit):
    changes = changes_since_commit(clone.root, f"{commit}~")
    return (await gate.judge(changes, Stage.FINISHED)).verdict


def _errors_at(clone, commit):
    clone.check_out(commit)
    return clone.errors()


def _quoted(verdict, clone):
    for finding in verdict.findings[:4]:
        yield describe_finding(finding, str(finding.place.path.relative_to(clone.root)))[:500]


def _is_source(path):
    return covers(path, Settings()) and not is_data(path)


if __name__ == "__main__":
    main()
