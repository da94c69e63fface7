"""The model's work. Between tool calls its copy is always at a checkpoint that was accepted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.gate.guards import REASONS
from ai_lsp.gate.report import Report, Stage
from ai_lsp.languages.toolchain import Command
from ai_lsp.task.artifacts import Artifacts
from ai_lsp.task.checkout import Checkout
from ai_lsp.task.hygiene.rules import Hygiene
from ai_lsp.task.threads import blocking
from ai_lsp.task.wording import bullets, for_model


class RefusedChangeError(AiLspError):
    """The change was undone. The message tells the model why."""


class EditSession:
    """The accepted `changes`, and the `checks` that have succeeded since the last of them."""

    def __init__(self, checkout: Checkout, hygiene: Hygiene, artifacts: Artifacts) -> None:
        self.checkout, self.hygiene, self._artifacts = checkout, hygiene, artifacts
        self.changes: tuple[FileChange, ...] = ()
        self.checks: list[Command] = []

    async def settle(self) -> str | None:
        """Verifies what has changed in the copy, if anything, and then commits or undoes it."""
        checkout, changes = self.checkout, await self.checkout.changes()
        if not (step := list(_between(self.changes, changes))):
            return None
        try:
            if objections := self.hygiene.objections(changes):
                raise RefusedChangeError(f"The change was refused:\n{bullets(objections)}")
            report = await checkout.gate.judge(with_renames(step), Stage.STEP)
            if self._is_test_ahead_of_code(step, report):
                report = _with_errors_as_debts(report)
            if report.verdict.held:
                raise RefusedChangeError(
                    f"The change was refused. {for_model(report, checkout.root)}"
                )
        except AiLspError:
            await blocking(checkout.copy.restore_checkpoint)
            raise
        await blocking(lambda: self._commit(changes))
        return for_model(report, checkout.root)

    def _is_test_ahead_of_code(self, step: list[FileChange], report: Report) -> bool:
        """Whether only tests have errors, as they name unwritten code. They count at the end."""
        findings = report.verdict.findings
        tests = {change.path for change in step if self.hygiene.is_test(change.path)}
        return bool(findings) and all(
            each.place.path in tests and not each.is_syntax and each.code not in REASONS
            for each in findings
        )

    def _commit(self, changes: list[FileChange]) -> None:
        self.checkout.copy.checkpoint("An accepted change")
        self._artifacts.save_patch(self.checkout.copy.patch())
        self.changes, self.checks = tuple(changes), []


def _with_errors_as_debts(report: Report) -> Report:
    verdict = Verdict(Status.PASS, ("The test is ahead of the code that it needs.",))
    return replace(report, verdict=verdict, debts=(*report.verdict.findings, *report.debts))


def _between(earlier: Sequence[FileChange], later: Sequence[FileChange]) -> Iterator[FileChange]:
    """The step from one whole diff to another."""
    start = {
        change.path: FileChange(change.path, None, change.before) for change in (*earlier, *later)
    }
    old, new = (start | {change.path: change for change in side} for side in (earlier, later))
    for path in start:
        if old[path].after != new[path].after:
            yield FileChange(path, old[path].after, new[path].after, None, new[path].unreadable)
