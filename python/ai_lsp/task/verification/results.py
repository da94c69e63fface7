"""Compares runs of a suite, test by test."""

from ai_lsp.task.testing.results import TestRun

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"


def with_result(run: TestRun | None, wanted: str) -> list[str]:
    return [test for test, result in run.results.items() if result == wanted] if run else []


def tally(run: TestRun | None) -> str:
    if run is None:
        return "no test suite was found"
    counts = (f"{len(with_result(run, result))} {result}" for result in (PASSED, FAILED, SKIPPED))
    return ", ".join(counts) + ("" if run.completed else "; the suite did not run to its end")


def lost(before: TestRun | None, after: TestRun) -> list[str]:
    """The tests that ran before, and are now skipped or gone."""
    ran = (*with_result(before, PASSED), *with_result(before, FAILED))
    return [test for test in ran if after.result_of(test) in (None, SKIPPED)]


def broken(before: TestRun | None, after: TestRun) -> list[str]:
    """The tests that fail, and did not before. New ones are among them."""
    failed_before = set(with_result(before, FAILED))
    return [test for test in with_result(after, FAILED) if test not in failed_before]


def mended(before: TestRun | None, after: TestRun | None) -> list[str]:
    """The tests that pass, and before failed or could not even be loaded."""
    failed = with_result(before, FAILED)
    return [test for test in failed if after and after.result_of(test) == PASSED]
