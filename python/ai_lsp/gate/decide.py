"""The two policies, as pure functions from evidence to a ruling."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.domain.phrases import count
from ai_lsp.gate.assess import Evidence
from ai_lsp.gate.grading import Grade
from ai_lsp.gate.report import Stage
from ai_lsp.settings.schema import Settings


@dataclass
class Ruling:
    """It is HOLD if there are `reasons`. `errors` and `warnings` are those that were counted."""

    reasons: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    debts: list[Finding] = field(default_factory=list)
    accepted: list[Finding] = field(default_factory=list)
    errors: int = 0
    warnings: int = 0

    def hold(self, reason: str, findings: Iterable[Finding]) -> None:
        self.reasons.append(reason)
        self.findings = list(dict.fromkeys([*self.findings, *findings]))


def rule_on_change(
    evidence: Evidence, differences: Sequence[Difference], stage: Stage, settings: Settings
) -> Ruling:
    changed = {each.change.path: each for each in differences}
    errors, warnings = _counted(evidence.new, evidence)
    ruling = Ruling(errors=len(errors), warnings=len(warnings))
    if stage is Stage.STEP:
        ruling.debts = [error for error in errors if not _is_own(error, changed)]
        errors = [error for error in errors if _is_own(error, changed)]
    if any(error.is_syntax for error in errors):
        ruling.hold("The change breaks the syntax.", sorted(errors, key=lambda e: not e.is_syntax))
    elif len(errors) > settings.max_errors:
        ruling.hold(_brings(errors, changed, settings), errors)
    if stage is Stage.FINISHED and len(warnings) > settings.max_warnings:
        limit = settings.max_warnings
        reason = f"The change brings {count(warnings, 'new warning')}; the limit is {limit}."
        ruling.hold(reason, warnings)
    if settings.policy == "strict":
        _count_old_findings(ruling, evidence, list(changed), stage, settings)
    return ruling


def rule_on_file(evidence: Evidence, path: Path, settings: Settings) -> Ruling:
    errors, warnings = _counted(evidence.after[path], evidence)
    ruling = Ruling(errors=len(errors), warnings=len(warnings))
    if excess := _excess(errors, warnings, settings):
        ruling.hold(f"{path.name} has {_tally(excess)}; {_limits(settings)}.", excess)
    return ruling


def _count_old_findings(
    ruling: Ruling, evidence: Evidence, paths: Sequence[Path], stage: Stage, settings: Settings
) -> None:
    new = set(evidence.new)
    for path in paths:
        errors, warnings = _counted(evidence.after.get(path, ()), evidence)
        ruling.errors += sum(error not in new for error in errors)
        ruling.warnings += sum(warning not in new for warning in warnings)
        excess = _excess(errors, warnings, settings)
        if set(excess) <= set(ruling.findings):
            continue
        reason = f"Under the policy `strict`, {path.name} may not keep {_tally(excess)}"
        if stage is Stage.FINISHED:
            ruling.hold(f"{reason}; {_limits(settings)}.", excess)
        elif not set(excess) <= set(ruling.debts) and not _is_reduced(evidence, path, excess[0]):
            ruling.hold(f"{reason}: it takes only edits that reduce them.", excess)
    ruling.debts = [debt for debt in ruling.debts if debt not in ruling.findings]


def _is_reduced(evidence: Evidence, path: Path, worst: Finding) -> bool:
    before, after = (
        sum(finding.severity is worst.severity for finding in side.get(path, ()))
        for side in (evidence.before, evidence.after)
    )
    return after < before


def _counted(
    findings: Iterable[Finding], evidence: Evidence
) -> tuple[list[Finding], list[Finding]]:
    errors, warnings = [], []
    for finding in findings:
        if finding.severity is Severity.WARNING:
            warnings.append(finding)
        elif evidence.grades[finding].grade is Grade.COUNTS:
            errors.append(finding)
    return errors, warnings


def _is_own(error: Finding, changed: Mapping[Path, Difference]) -> bool:
    # An import is often written one step before its use.
    if error.place.path not in changed or error.code.startswith("reportUnused"):
        return False
    return error.is_syntax or changed[error.place.path].writes(error.place)


def _excess(errors: list[Finding], warnings: list[Finding], settings: Settings) -> list[Finding]:
    too_many = len(errors) > settings.max_errors or any(error.is_syntax for error in errors)
    return errors * too_many + warnings * (len(warnings) > settings.max_warnings)


def _brings(errors: list[Finding], changed: Mapping[Path, Difference], settings: Settings) -> str:
    others = {error.place.path for error in errors} - changed.keys()
    where = f" and breaks {count(others, 'other file')}" if others else ""
    limit = f"; the limit is {settings.max_errors}" if settings.max_errors else ""
    return f"The change brings {count(errors, 'new error')}{where}{limit}."


def _tally(findings: Sequence[Finding]) -> str:
    kinds = ((kind, [each for each in findings if each.severity is kind]) for kind in Severity)
    return " and ".join(count(found, kind) for kind, found in kinds if found)


def _limits(settings: Settings) -> str:
    errors, warnings = count(settings.max_errors, "error"), count(settings.max_warnings, "warning")
    return f"the limits are {errors} and {warnings}"
