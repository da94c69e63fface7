"""What `verify` adds to the gate: what a reviewer has accepted, and the demand for a checker."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.findings import Finding, Place, Severity
from ai_lsp.domain.phrases import count
from ai_lsp.domain.verdicts import Reason, ReasonCode, Status, Verdict
from ai_lsp.gate.approvals import let_through
from ai_lsp.gate.guards import GUARD, NEEDS_APPROVAL
from ai_lsp.gate.report import FileStatus, Report
from ai_lsp.languages.checking import is_data
from ai_lsp.languages.registry import PLAIN_TEXT, language_for, language_of
from ai_lsp.settings.exemptions import is_exempt
from ai_lsp.settings.schema import Acceptance
from ai_lsp.settings.sources import PROJECT_FILE

UNCHECKED = "unchecked"
ACCEPTABLE = NEEDS_APPROVAL | {UNCHECKED}

# Source files in languages that have no folder of their own.
_OTHER_SOURCES = {
    *(".astro", ".clj", ".cs", ".cu", ".dart", ".erl", ".ex", ".exs", ".f90", ".fs", ".groovy"),
    *(".hs", ".jl", ".kt", ".kts", ".lua", ".m", ".ml", ".mm", ".nim", ".php", ".pl", ".ps1"),
    *(".pyx", ".r", ".rb", ".scala", ".sol", ".swift", ".vb", ".zig"),
}


@dataclass(frozen=True)
class Review:
    """`named` are the codes and changes' ids of `--accept`; `routine` is from ai-lsp.toml."""

    root: Path
    named: Collection[str]
    routine: Sequence[Acceptance]

    def accepts(self, objection: Finding) -> bool:
        if objection.code in self.named:
            return True
        # Or one entry would let every later one in.
        is_policy = objection.place.path.name.lower() == PROJECT_FILE
        return not is_policy and is_exempt(objection, self.routine, self.root)

    def require_checked(self, report: Report, paths: Iterable[Path]) -> Report:
        """Holds the change for each source file among `paths` that no checker has read."""
        is_read = (FileStatus.CHECKED, FileStatus.PARTIAL)
        unread = [
            Finding(Place.of_file(path), Severity.ERROR, GUARD, UNCHECKED, "No checker read this.")
            for path in paths
            if _is_source(path) and report.files.get(path) not in is_read
        ]
        report = replace(report, accepted=(*report.accepted, *filter(self.accepts, unread)))
        unread = [objection for objection in unread if not self.accepts(objection)]
        if not unread or report.is_approved:
            return report
        sentence = f"{count(unread, 'changed source file')} had no checker, and one is required."
        earlier = report.verdict.reasons if report.verdict.held else ()
        reasons = (*earlier, Reason(sentence, ReasonCode.NOT_CHECKED))
        findings = (*report.verdict.findings, *unread)
        return replace(report, verdict=Verdict(Status.HOLD, reasons, findings))

    def conclude(self, report: Report) -> Report:
        """Lets a held change through if its id was accepted."""
        is_accepted = report.verdict.held and report.change_id in self.named
        return let_through(report) if is_accepted else report


def _is_source(path: Path) -> bool:
    is_prose = language_of(path) is language_for(PLAIN_TEXT)
    return path.suffix.lower() in _OTHER_SOURCES or not (is_prose or is_data(path))
