"""The gate's verdict on an agent's change, with the objections that only a host can raise."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ai_lsp.changes.paths import inside
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.verdicts import Reason, ReasonCode, Status, Verdict
from ai_lsp.gate.approvals import Approvals, let_through
from ai_lsp.gate.report import Forward, Report, Stage
from ai_lsp.gate.warm import WarmGate
from ai_lsp.settings.schema import Settings

# An agent's host gives its stop under two minutes, and silence would count as a refusal.
_WHOLE_SECONDS = 70


class Judge:
    def __init__(self, root: Path, warm: WarmGate) -> None:
        self._root, self._warm, self._approvals = root, warm, Approvals(root)

    async def judge(
        self,
        changes: Sequence[FileChange],
        stage: Stage,
        settings: Settings,
        objections: Sequence[str] = (),
        *,
        spends_approval: bool = True,
        forward: Forward = Forward.IN_STEPS,
    ) -> Report:
        """Judges the changes, and holds them for any of `objections` unless a person approved.

        Files outside the workspace are UNCHECKED.
        """
        within = [part for change in changes if (part := self._part_within(change))]
        outside = [change for change in changes if relative_name(change.path, self._root) is None]
        async with self._warm.under(settings) as gate:
            judge = partial(
                gate.judge,
                within,
                stage,
                settings,
                seconds=_WHOLE_SECONDS,
                forward=forward,
            )
            report = await judge(spends_approval=False)
            if outside:
                report = _with_outside(report, outside, is_alone=not within)
            if not report.change_id and (outside or objections):
                content = [(str(change.path), change.after) for change in outside]
                change_id = self._approvals.digest([content, objections], is_secret=True)
                report = replace(report, change_id=change_id)
            if not self._approvals.is_granted(report.change_id):
                return _with_objections(report, objections)
            if spends_approval:
                # The gate spends it only if it objects itself, and then leaves its waivers.
                final = await judge()
                self._approvals.spend(report.change_id, ())
                report = final if final.verdict.held else report
            if objections and not report.verdict.held:
                return let_through(report, objection=" ".join(objections))
            return report

    def _part_within(self, change: FileChange) -> FileChange | None:
        """The change as the workspace sees it: a move out is a deletion, a move in a creation."""
        arrives, leaves = (relative_name(p, self._root) for p in (change.path, change.old_path))
        if arrives is None:
            return None if leaves is None else FileChange(change.old_path, change.before, None)
        return replace(change, before=None, moved_from=None) if leaves is None else change


def relative_name(path: Path, root: Path) -> str | None:
    """The name of the file that a write would reach; None if it is outside the workspace."""
    try:
        return str(inside(path, root).relative_to(root))
    except InputError:
        return None


def _with_outside(report: Report, outside: list[FileChange], *, is_alone: bool) -> Report:
    reason = Reason(
        f"No checker has read {outside[0].path}, which is outside the workspace.",
        ReasonCode.NOT_CHECKED,
    )
    if is_alone:
        verdict = Verdict(Status.UNCHECKED, (reason,))
    else:
        verdict = replace(report.verdict, reasons=(*report.verdict.reasons, reason))
    return replace(report, verdict=verdict, paths=(*report.paths, *(c.path for c in outside)))


def _with_objections(report: Report, objections: Sequence[str]) -> Report:
    if not objections:
        return report
    others = report.verdict.reasons if report.verdict.held else ()
    reasons = (Reason(objection, ReasonCode.NEEDS_PERSON) for objection in objections)
    verdict = Verdict(Status.HOLD, (*reasons, *others), report.verdict.findings)
    return replace(report, verdict=verdict, needs_approval=True)
