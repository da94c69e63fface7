"""Turns a ruling into a report, and says how far a PASS can be trusted."""

from collections.abc import Iterator

from ai_lsp.domain.phrases import count, listed
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.gate.assess import Evidence
from ai_lsp.gate.change_set import ChangeSet
from ai_lsp.gate.decide import Ruling
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.guards import NEEDS_APPROVAL
from ai_lsp.gate.report import Criterion, Report
from ai_lsp.settings.schema import Settings
from ai_lsp.system.workspace import display_path


def summarize(
    case: ChangeSet,
    evidence: Evidence,
    ruling: Ruling,
    settings: Settings,
    *,
    is_change: bool = True,
) -> Report:
    mentioned = {*ruling.findings, *ruling.debts}
    unknowable = {finding for finding, graded in evidence.grades.items() if graded.remedy}
    return Report(
        _verdict(case, evidence, ruling, is_change),
        settings.policy,
        Criterion(settings.max_errors, settings.max_warnings, ruling.errors, ruling.warnings),
        change_id=case.id if is_change and case.files else "",
        paths=case.paths,
        debts=tuple(ruling.debts),
        notes=tuple(f for f in evidence.new if f not in mentioned and f not in unknowable),
        accepted=tuple(ruling.accepted),
        probes=tuple(evidence.probes),
        needs_approval=any(finding.code in NEEDS_APPROVAL for finding in ruling.findings),
    )


def _verdict(case: ChangeSet, evidence: Evidence, ruling: Ruling, is_change: bool) -> Verdict:
    if ruling.reasons:
        return Verdict(Status.HOLD, tuple(ruling.reasons), tuple(ruling.findings))
    if not case.files:
        return Verdict(Status.PASS, ("Nothing has changed.",))
    if not case.treated(FileKind.CHECKED):
        return Verdict(Status.UNCHECKED, (*_unchecked(case),) or ("A person approved this file.",))
    outcome = _outcome(case, evidence, ruling) if is_change else _state(ruling)
    return Verdict(Status.PASS, (outcome, *_blind_spots(case, evidence), *_unchecked(case)))


def _outcome(case: ChangeSet, evidence: Evidence, ruling: Ruling) -> str:
    if ruling.debts:
        return f"The edit is sound, but leaves {count(ruling.debts, 'error')} to mend elsewhere."
    scope = count(case.treated(FileKind.CHECKED), "changed file")
    if dependents := evidence.after.keys() - set(case.paths):
        scope += f" and {count(dependents, 'dependent')}"
    if ruling.errors:
        return f"The policy allows the {count(ruling.errors, 'error')} in {scope}."
    return f"No new errors in {scope}."


def _state(ruling: Ruling) -> str:
    return f"The file has {count(ruling.errors, 'error')} and {count(ruling.warnings, 'warning')}."


def _blind_spots(case: ChangeSet, evidence: Evidence) -> Iterator[str]:
    if names := [path.name for path in evidence.untried_settings]:
        yield f"What the new {listed(names)} does to unchanged code was not checked."
    if not evidence.knows_all_files:
        yield "The workspace is too large to search whole, so a dependent may have been missed."
    remedies = [graded.remedy for graded in evidence.grades.values() if graded.remedy]
    if remedies:
        yield f"It was only partly checked: {remedies[0]}"
    elif missing := [f"`{name}`" for name in dict.fromkeys(evidence.missing_modules)]:
        yield (
            f"It was only partly checked: the checker cannot find {listed(missing)}. "
            "Install the project's packages where it looks for them."
        )


def _unchecked(case: ChangeSet) -> Iterator[str]:
    changes = [each.change for each in case.treated(FileKind.UNCHECKED)]
    if names := [display_path(change.path, case.root) for change in changes]:
        yield f"No checker has read {listed(names)}."
    yield from [change.unreadable for change in changes if change.unreadable][:1]
