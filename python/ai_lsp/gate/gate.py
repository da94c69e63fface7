"""Takes a change through the matrix, the guards, the checkers, the policy and the approvals."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ai_lsp.changes.paths import inside
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.domain.findings import Finding
from ai_lsp.gate.approvals import Approvals, let_through
from ai_lsp.gate.assess import Evidence, Examiner
from ai_lsp.gate.change_set import ChangeSet
from ai_lsp.gate.decide import Ruling, rule_on_change, rule_on_file
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.guards import REASONS, objections
from ai_lsp.gate.probes import Prober
from ai_lsp.gate.reconfiguration import examine
from ai_lsp.gate.redaction import Redactor
from ai_lsp.gate.report import Probes, Report, Stage
from ai_lsp.gate.summary import summarize
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import read_text
from ai_lsp.system.privacy import why_private


class Gate:
    """Long-lived, and safe for calls that overlap. It never writes in the workspace.

    A path that leaves the workspace is an `InputError`.
    """

    def __init__(self, checkers: Checkers) -> None:
        self.root, self.settings, self._checkers = checkers.root, checkers.settings, checkers
        self._examiner, self._approvals = Examiner(checkers), Approvals(checkers.root)
        self.probe_cache = self._examiner.cache

    async def judge(
        self,
        changes: Sequence[FileChange],
        stage: Stage,
        settings: Settings | None = None,
        *,
        spends_approval: bool = True,
        accepted: Collection[str] = (),
    ) -> Report:
        """The change may be proposed or already written. A checker's failure gives HOLD.

        `settings` are those from before the work. A caller that only asks, and writes nothing on
        a PASS, leaves a person's approval unspent. Objections with the `accepted` codes, which a
        person has reviewed elsewhere, are only listed.
        """
        settings = settings or self.settings
        case = ChangeSet(changes, self._checkers, self._approvals)
        waivers = self._approvals.waivers()
        try:
            checked = case.treated(FileKind.CHECKED)
            evidence = await examine(self._examiner, case, stage, settings.policy)
            evidence.new = case.unwaived(evidence.new, waivers)
            ruling = rule_on_change(evidence, checked, stage, settings)
        except CheckerError as error:
            evidence, ruling = Evidence(), Ruling([str(error)])
        found = case.unwaived(objections(case.files, self.root), waivers)
        ruling.accepted = [finding for finding in found if finding.code in accepted]
        _add(ruling, [finding for finding in found if finding.code not in accepted])
        report = summarize(case, evidence, ruling, settings)
        is_approved = report.verdict.held and self._is_approved(case, ruling, spends_approval)
        if is_approved or (case.waived and not report.verdict.held):
            report = let_through(report, case.waived)
        return Redactor(self.root, settings.exclude).report(report)

    async def judge_file(self, path: Path) -> Report:
        """The file as it is, in its buffer or on disk, with all its findings counted."""
        settings, text = self.settings, await self._text(path)
        case = ChangeSet([FileChange(path, None, text)], self._checkers, self._approvals)
        evidence, ruling = Evidence(), Ruling()
        if case.treated(FileKind.SECRET):
            _add(ruling, objections(case.files, self.root))
        elif case.treated(FileKind.CHECKED):
            try:
                evidence = await self._examiner.file(case.paths[0])
                ruling = rule_on_file(evidence, case.paths[0], settings)
            except CheckerError as error:
                ruling = Ruling([str(error)])
        report = summarize(case, evidence, ruling, settings, is_change=False)
        return Redactor(self.root, settings.exclude).report(report)

    async def probe(self, path: Path, offset: int | None) -> Probes:
        """The outline, and the contract of the name at `offset`. It may raise `CheckerError`."""
        exclude = self.settings.exclude
        if reason := why_private(path, self.root, exclude, await self._text(path)):
            raise InputError(f"{path.name} is not probed. {reason}")
        if not self._checkers.covers(path := inside(path, self.root)):
            return Probes(path, ())
        async with self._checkers.trial({}) as trial:
            probes = await Prober(self.probe_cache, trial, {}).at(path, offset)
        return Redactor(self.root, exclude).probes(probes)

    async def _text(self, path: Path) -> str:
        real = inside(path, self.root)
        async with self._checkers.trial({}) as trial:
            text = trial.text(real)
        return read_text(real) if text is None else text

    def _is_approved(self, case: ChangeSet, ruling: Ruling, spends: bool) -> bool:
        if not spends:
            return self._approvals.is_granted(case.id)
        return self._approvals.spend(case.id, case.waivers_for(ruling.findings))


def _add(ruling: Ruling, found: Sequence[Finding]) -> None:
    for code in dict.fromkeys(finding.code for finding in found):
        ruling.hold(REASONS[code], (finding for finding in found if finding.code == code))
