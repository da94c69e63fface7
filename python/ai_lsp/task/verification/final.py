"""The final verification. Each stage adds to the evidence, or raises `BailoutError`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.phrases import listed
from ai_lsp.languages.toolchain import Command
from ai_lsp.system.workspace import display_path
from ai_lsp.task.assignment import Assignment, Mode
from ai_lsp.task.hygiene.rules import Hygiene
from ai_lsp.task.outcome import BailoutError
from ai_lsp.task.testing import results
from ai_lsp.task.testing.results import TestRun
from ai_lsp.task.verification.baseline import Baseline
from ai_lsp.task.verification.evaluator import Evaluator, Measurement
from ai_lsp.task.wording import bullets, describe_result, excerpt, for_model, one_line

_MAX_OUTPUT = 3_000
_MAX_SMOKE_CHECKS = 3


@dataclass
class Verifier:
    """Verifies `changes`, whose paths are in the clean copy. `note` takes some evidence."""

    assignment: Assignment
    evaluator: Evaluator
    baseline: Baseline
    changes: Sequence[FileChange]
    note: Callable[[str], None]

    async def verify(self, checks: Sequence[Command]) -> list[str]:
        """Returns the tests that still fail, as they did before, and that the goal leaves alone."""
        root = self.evaluator.checkout.root
        hygiene = Hygiene(
            self.assignment, root, self.evaluator.plan, self.baseline.error_places(root)
        )
        self._refuse("The diff breaks the rules of hygiene.", hygiene.objections(self.changes))
        await self._require_gate_pass()
        mended_errors = await self.mended_errors()
        self._require_named_errors(mended_errors)
        tests = hygiene.tests_of(self.changes)
        without = await self._measure_without(tests)
        measured = await self.evaluator.measure(self.changes)
        self._require_commands(measured)
        self.note(f"Tests with the change: {results.tally(measured.tests)}.")
        self._require_tests(measured.tests)
        if tests and self.baseline.measured.tests:
            await self._require_old_tests(hygiene.code_of(self.changes))
        proofs = [
            *results.mended(without.tests, measured.tests),
            *(_command(each) for each, was in without.commands.items() if not was.succeeded),
            *(f"the checker, at {self._describe(error)}" for error in mended_errors),
        ]
        if not (proofs := proofs or await self._smoke_proofs(checks, tests)):
            raise BailoutError("No test or check fails without the change and passes with it.")
        self.note(f"Fails without the change and passes with it:\n{bullets(proofs)}")
        return results.with_result(measured.tests, "failed")

    async def mended_errors(self) -> list[Finding]:
        """The checker's errors that a repair removes, and does not merely reword."""
        if self.assignment.mode is not Mode.REPAIR:
            return []
        named = [error.place.path for error in self.baseline.wanted_errors]
        paths = {*named, *(change.path for change in self.changes)}
        paths -= {change.path for change in self.changes if change.after is None}
        before, after = [
            await self.evaluator.errors(side, sorted(paths)) for side in ([], self.changes)
        ]
        fewer = Counter(map(_kind, before)) - Counter(map(_kind, after))
        gone = Counter(map(_identity, before)) - Counter(map(_identity, after))
        kept = {(_identity(error), error.place.source_line) for error in after}
        return [
            error
            for error in before
            if _kind(error) in fewer and _identity(error) in gone
            if (_identity(error), error.place.source_line) not in kept
        ]

    async def _require_gate_pass(self) -> None:
        report = await self.evaluator.judge(self.changes)
        verdict = f"{report.verdict.status}: {report.verdict.reason}"
        if report.verdict.held:
            self.note(f"lsp_diagnostics_zero: {for_model(report, self.evaluator.checkout.root)}")
            first = [f"{self._describe(it).rstrip('.')}." for it in report.verdict.findings[:1]]
            contract = "So the contract lsp_diagnostics_zero is not met."
            raise BailoutError(" ".join([report.verdict.reason, *first, contract]))
        self.note(f"lsp_diagnostics_zero (policy {report.policy}): {verdict}")

    def _require_named_errors(self, mended: Sequence[Finding]) -> None:
        left = [self._describe(e) for e in self.baseline.wanted_errors if e not in mended]
        self._refuse("The error that the goal names is not mended.", left)

    async def _measure_without(self, tests: Sequence[FileChange]) -> Measurement:
        """Runs the new tests on the old code. A second run also exposes a chance failure."""
        was = self.baseline.measured
        is_worth_repeating = was.tests and was.tests.completed and self.baseline.wanted_tests
        return await self.evaluator.measure(tests) if tests or is_worth_repeating else was

    def _require_commands(self, measured: Measurement) -> None:
        for command, result in measured.commands.items():
            if not result.succeeded:
                self.note(f"{command}: {describe_result(result, _MAX_OUTPUT)}")
                raise BailoutError(f"The verify command `{command}` fails.")
            self.note(f"The verify command `{command}` succeeds.")

    def _require_tests(self, run: TestRun | None) -> None:
        before = self.baseline.measured.tests
        if run is None:
            return
        unmended = [test for test in self.baseline.wanted_tests if run.result_of(test) == "failed"]
        for cause, tests in {
            "Tests fail that did not fail before.": results.broken(before, run),
            "Tests that ran before no longer run.": results.lost(before, run),
            "Tests that the task was to mend still fail.": unmended,
            "The test suite does not run to its end.": [] if run.completed else ["all of it"],
        }.items():
            if tests:
                self.note(f"The tests' output:\n{excerpt(run.output.strip(), _MAX_OUTPUT)}")
                self._refuse(cause, tests)

    async def _require_old_tests(self, code: Sequence[FileChange]) -> None:
        """Runs the old tests on the new code: any test file, even a new one, could hide a break."""
        run = await self.evaluator.test(code)
        self.note(f"The tests as they were, with the changed code: {results.tally(run)}.")
        self._require_tests(run)

    async def _smoke_proofs(self, checks: Sequence[Command], tests: list[FileChange]) -> list[str]:
        """The model's checks that fail without the change and pass with it.

        A new script that a check runs is part of the check, unless the goal asks for it.
        """
        root, checks = self.evaluator.checkout.root, checks[-_MAX_SMOKE_CHECKS:]
        names = [(root / check.folder, word) for check in checks for word in check.argv]
        scripts = [
            change
            for change in self.changes
            if change.before is None and change not in tests
            if any(at / name == change.path or name == change.path.stem for at, name in names)
            if not self.assignment.mentions(change.path.name)
        ]
        without = await self.evaluator.run([*tests, *scripts], checks)
        failed = [check for check, result in without.items() if not result.succeeded]
        passed = await self.evaluator.run(self.changes, failed)
        return [_command(check) for check, result in passed.items() if result.succeeded]

    def _describe(self, error: Finding) -> str:
        checkout, place = self.evaluator.checkout, error.place
        return f"{display_path(place.path, checkout.root)}:{place.label}: {one_line(error.message)}"

    def _refuse(self, cause: str, items: Sequence[str]) -> None:
        if items:
            self.note(f"{cause}\n{bullets(items)}")
            names = [one_line(item).rstrip(".") for item in items]
            raise BailoutError(f"{cause.rstrip('.')}: {listed(names)}.")


def _command(command: Command) -> str:
    return f"the command {command}"


def _kind(error: Finding) -> tuple[Path, str]:
    return error.place.path, error.code


def _identity(error: Finding) -> tuple[Path, str, str]:
    return *_kind(error), error.message
