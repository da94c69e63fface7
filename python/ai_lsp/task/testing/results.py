"""Reads each test's result from the files that the reporters wrote, and compares runs.

A runner's process writes one file of JSON lines: `{"test", "outcome"}` for each result,
`{"port"}` for a local port that a failed test dialled, and at last `{"finished": true}`.
A runner's own report may lie beside it, for its toolchain to read.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from ai_lsp.languages.toolchain import gathered

Result = Literal["passed", "failed", "skipped"]

_MAX_REPORT_BYTES = 256 * 1024**2
_COMMAND = re.compile(r"(?P<folder>|[^:]*?/)\(.*\)")
_OUTCOMES: dict[str, Result] = {"passed": "passed", "failed": "failed"}


@dataclass(frozen=True)
class TestRun:
    """The results of a run, by test id.

    Ids are `FILE::NAME`. A file that does not load is `FILE`, a whole command `(COMMAND)`.
    Those of a project inside the repository start with its folder.
    """

    __test__ = False

    results: Mapping[str, Result]
    output: str
    completed: bool
    unmet_need: str | None = None

    def result_of(self, test: str) -> Result | None:
        """The result for an id of another run. A mended file or command has become its tests."""
        if test in self.results:
            return self.results[test]
        command = _COMMAND.fullmatch(test)
        prefix = command["folder"] if command else f"{test}::"
        parts = {outcome for name, outcome in self.results.items() if name.startswith(prefix)}
        order: tuple[Result, ...] = ("failed", "passed", "skipped")
        return next((outcome for outcome in order if outcome in parts), None)


@dataclass
class Reports:
    """What all the reporters of one command wrote."""

    results: dict[str, Result] = field(default_factory=dict)
    ports: set[int] = field(default_factory=set)
    has_started: bool = False
    has_finished: bool = True


def read_reports(folder: Path, root: Path) -> Reports:
    report = Reports()
    seen: Counter[str] = Counter()
    for path in sorted(folder.glob("*.jsonl")):
        report.has_started, finished = True, False
        try:
            for record in _records(path, root):
                finished = record.get("finished") is True
                if "port" in record:
                    report.ports.add(int(record["port"]))
                if "test" in record:
                    # Namesakes are numbered, so that none can hide another's failure.
                    seen[name := str(record["test"])] += 1
                    name += f" #{seen[name]}" if seen[name] > 1 else ""
                    report.results[name] = _OUTCOMES.get(record["outcome"], "skipped")
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            finished = False
        report.has_finished &= finished
    return report


def _records(path: Path, root: Path) -> Iterable[dict[str, Any]]:
    for suffix, read in gathered(lambda each: each.report_readers.items()):
        if (own := path.with_suffix(suffix)).exists():
            return read(_read(own), root)
    return map(json.loads, _read(path).splitlines())


def _read(path: Path) -> bytes:
    """Reads a plain file only: the sandbox may have left a link to a private one, or a pipe."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _MAX_REPORT_BYTES:
        raise ValueError(path)
    return path.read_bytes()


def with_result(run: TestRun | None, wanted: Result) -> list[str]:
    return [test for test, result in run.results.items() if result == wanted] if run else []


def tally(run: TestRun | None) -> str:
    if run is None:
        return "no test suite was found"
    counts = (f"{len(with_result(run, result))} {result}" for result in get_args(Result))
    return ", ".join(counts) + ("" if run.completed else "; the suite did not run to its end")


def lost(before: TestRun | None, after: TestRun) -> list[str]:
    """The tests that ran before, and are now skipped or gone."""
    ran = (*with_result(before, "passed"), *with_result(before, "failed"))
    return [test for test in ran if after.result_of(test) in (None, "skipped")]


def broken(before: TestRun | None, after: TestRun) -> list[str]:
    """The tests that fail, and did not before. New ones are among them."""
    failed_before = set(with_result(before, "failed"))
    return [test for test in with_result(after, "failed") if test not in failed_before]


def mended(before: TestRun | None, after: TestRun | None) -> list[str]:
    """The tests that pass, and before failed or could not even be loaded."""
    failed = with_result(before, "failed")
    return [test for test in failed if after and after.result_of(test) == "passed"]
