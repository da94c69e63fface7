"""The two policies, as pure functions from an assessment to a decision."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.findings import Finding, Kind, Severity
from ai_lsp.domain.phrases import count
from ai_lsp.domain.verdicts import Reason, ReasonCode
from ai_lsp.gate.assess import Assessment
from ai_lsp.gate.report import Stage
from ai_lsp.settings.schema import Settings


@dataclass
class Decision:
    """It is HOLD if there are `reasons`. `errors` and `warnings` are those that were counted."""

    reasons: list[Reason] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    debts: list[Finding] = field(default_factory=list)
    accepted: list[Finding] = field(default_factory=list)
    errors: int = 0
    warnings: int = 0

    def hold(self, reason: Reason, findings: Iterable[Finding]) -> None:
        self.reasons.append(reason)
        self.findings = list(dict.fromkeys([*self.findings, *findings]))


def decide(
    assessment: Assessment, differences: Sequence[Difference], stage: Stage, settings: Settings
) -> Decision:
    changed = {each.change.path: each for each in differences}
    errors, warnings = _counted(assessment.new, assessment)
    decision = Decision(errors=len(errors), warnings=len(warnings))
    if stage is not Stage.FINISHED:
        decision.debts = [error for error in errors if not _is_own(error, changed)]
    decision.debts += [it for it in errors if it in assessment.forward and it not in decision.debts]
    errors = [error for error in errors if error not in decision.debts]
    if any(error.is_syntax for error in errors):
        reason = Reason("The change breaks the syntax.", ReasonCode.SYNTAX_ERROR)
        decision.hold(reason, sorted(errors, key=lambda error: not error.is_syntax))
    elif len(errors) > settings.max_errors:
        decision.hold(Reason(_brings(errors, changed, settings), ReasonCode.NEW_ERRORS), errors)
    if stage is Stage.FINISHED and len(warnings) > settings.max_warnings:
        limit = settings.max_warnings
        sentence = f"The change brings {count(warnings, 'new warning')}; the limit is {limit}."
        decision.hold(Reason(sentence, ReasonCode.NEW_WARNINGS), warnings)
    if settings.policy == "strict":
        _count_old_findings(decision, assessment, list(changed), stage, settings)
    _hold_for_failures(decision, assessment)
    return decision


def decide_on_file(assessment: Assessment, path: Path, settings: Settings) -> Decision:
    errors, warnings = _counted(assessment.after.get(path, ()), assessment)
    decision = Decision(errors=len(errors), warnings=len(warnings))
    if excess := _excess(errors, warnings, settings):
        decision.hold(
            Reason(
                f"{path.name} has {_tally(excess)}; {_limits(settings)}.", ReasonCode.OVER_LIMITS
            ),
            excess,
        )
    _hold_for_failures(decision, assessment)
    return decision


def _hold_for_failures(decision: Decision, assessment: Assessment) -> None:
    """One failure mostly has echoes, such as the notice that its server is left alone."""
    for cause in sorted(set(assessment.failures.values()), key=len):
        if not cause.startswith(tuple(decision.reasons)):
            decision.hold(Reason(cause, ReasonCode.CHECKER_FAILED), ())


def _count_old_findings(
    decision: Decision,
    assessment: Assessment,
    paths: Sequence[Path],
    stage: Stage,
    settings: Settings,
) -> None:
    new = set(assessment.new)
    for path in paths:
        errors, warnings = _counted(assessment.after.get(path, ()), assessment)
        decision.errors += sum(error not in new for error in errors)
        decision.warnings += sum(warning not in new for warning in warnings)
        excess = _excess(errors, warnings, settings)
        if set(excess) <= set(decision.findings):
            continue
        reason = f"Under the policy `strict`, {path.name} may not keep {_tally(excess)}"
        if stage is Stage.FINISHED:
            decision.hold(Reason(f"{reason}; {_limits(settings)}.", ReasonCode.OVER_LIMITS), excess)
        elif not set(excess) <= set(decision.debts) and not _is_reduced(
            assessment, path, excess[0]
        ):
            decision.hold(
                Reason(f"{reason}: it takes only edits that reduce them.", ReasonCode.OVER_LIMITS),
                excess,
            )
    decision.debts = [debt for debt in decision.debts if debt not in decision.findings]


def _is_reduced(assessment: Assessment, path: Path, worst: Finding) -> bool:
    before, after = (
        sum(finding.severity is worst.severity for finding in side.get(path, ()))
        for side in (assessment.before, assessment.after)
    )
    return after < before


def _counted(
    findings: Sequence[Finding], assessment: Assessment
) -> tuple[list[Finding], list[Finding]]:
    """The errors that count, and the warnings."""
    warnings = [finding for finding in findings if finding.severity is Severity.WARNING]
    return assessment.counted(findings), warnings


def _is_own(error: Finding, changed: Mapping[Path, Difference]) -> bool:
    # An import is often written one step before its use.
    if error.place.path not in changed or error.kind is Kind.UNUSED:
        return False
    return error.is_syntax or changed[error.place.path].writes(error.place)


def _excess(errors: list[Finding], warnings: list[Finding], settings: Settings) -> list[Finding]:
    """The findings of each severity whose limit is passed."""
    excess = []
    if len(errors) > settings.max_errors or any(error.is_syntax for error in errors):
        excess += errors
    if len(warnings) > settings.max_warnings:
        excess += warnings
    return excess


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
