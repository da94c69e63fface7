"""Measures the project as it was, with any part of a change applied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.gate.report import Report, Stage
from ai_lsp.languages.toolchain import Command
from ai_lsp.task.apply import apply_to_copy
from ai_lsp.task.assignment import Assignment
from ai_lsp.task.checkout import Checkout
from ai_lsp.task.sandbox.running import CommandResult
from ai_lsp.task.testing.plan import TestPlan, detect
from ai_lsp.task.testing.results import TestRun
from ai_lsp.task.threads import blocking


@dataclass(frozen=True)
class Measurement:
    tests: TestRun | None  # None where there is no suite.
    commands: Mapping[Command, CommandResult]


class Evaluator:
    """Runs tests, commands and checkers in one checkout, where the changes have their paths."""

    def __init__(self, assignment: Assignment, checkout: Checkout) -> None:
        self.checkout, self._assignment = checkout, assignment
        self.plan = detect(checkout.copy, assignment.test_command)
        self._staged: list[FileChange] | None = []  # None where the files may be anything.

    async def stage(self, changes: Sequence[FileChange]) -> None:
        if self._staged != list(changes):
            self._staged = None
            await blocking(self.checkout.copy.restore_checkpoint)
            await blocking(lambda: apply_to_copy(changes, self.checkout.root))
            self._staged = list(changes)

    async def measure(self, changes: Sequence[FileChange]) -> Measurement:
        commands = await self.run(changes, self._assignment.verify_commands)
        return Measurement(await self.test(changes), commands)

    async def test(self, changes: Sequence[FileChange]) -> TestRun | None:
        await self.stage(changes)
        if (plan := await blocking(self._plan_now)) is None:
            return None
        # A test's id may hold a path, and must be the same in every copy.
        run, relative = await plan.run(self.checkout.sandbox), self.checkout.without_root
        results = {relative(test): result for test, result in run.results.items()}
        return replace(run, results=results, output=relative(run.output))

    async def run(
        self, changes: Sequence[FileChange], commands: Iterable[Command]
    ) -> dict[Command, CommandResult]:
        await self.stage(changes)
        results = {}
        for command in commands:
            self._staged = None
            results[command] = await self.checkout.sandbox.within(command.folder).run(command.argv)
        return results

    async def judge(self, changes: Sequence[FileChange]) -> Report:
        await self.stage(changes)
        return await self.checkout.gate.judge(with_renames(list(changes)), Stage.FINISHED)

    async def errors(self, changes: Sequence[FileChange], paths: Iterable[Path]) -> list[Finding]:
        await self.stage(changes)
        checkers, found = self.checkout.checkers, []
        async with checkers.trial({}) as trial:
            for path in filter(checkers.covers, paths):
                found += await trial.findings(path)
        return [finding for finding in found if finding.severity is Severity.ERROR]

    def _plan_now(self) -> TestPlan | None:
        """The plan. A change may bring a project its first one, but never another."""
        return self.plan or detect(self.checkout.copy, self._assignment.test_command)
