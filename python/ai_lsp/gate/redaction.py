"""Reports are read by models, so they name a private file's places and quote nothing of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ai_lsp.domain.findings import Finding, Place
from ai_lsp.gate.guards import GUARD
from ai_lsp.gate.report import Probes, Report
from ai_lsp.system.privacy import why_private

_WITHHELD = "The message is withheld, because this file is never shown to a model."


class Redactor:
    def __init__(self, root: Path, exclude: Sequence[str]) -> None:
        self._is_private = cache(lambda path: why_private(path, root, exclude) is not None)

    def report(self, report: Report) -> Report:
        return replace(
            report,
            verdict=replace(report.verdict, findings=self.findings(report.verdict.findings)),
            debts=self.findings(report.debts),
            notes=self.findings(report.notes),
            accepted=self.findings(report.accepted),
            probes=tuple(self.probes(p) for p in report.probes if not self._is_private(p.path)),
        )

    def probes(self, probes: Probes) -> Probes:
        contracts = (
            replace(contract, references=tuple(map(self._place, contract.references)))
            for contract in probes.contracts
        )
        return replace(probes, contracts=tuple(contracts))

    def findings(self, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        return tuple(map(self._finding, findings))

    def _finding(self, finding: Finding) -> Finding:
        if not self._is_private(finding.place.path):
            return finding
        message = finding.message if finding.checker == GUARD else _WITHHELD
        # The fields that were read from the message would quote the file too.
        place = self._place(finding.place)
        return Finding(
            place, finding.severity, finding.checker, finding.code, message, finding.kind
        )

    def _place(self, place: Place) -> Place:
        return replace(place, source_line="") if self._is_private(place.path) else place
