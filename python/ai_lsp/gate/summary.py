"""Turns a decision into a report, and says how far a PASS can be trusted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.domain.phrases import count, listed
from ai_lsp.domain.verdicts import Reason, ReasonCode, Status, Verdict
from ai_lsp.gate.assess import Assessment
from ai_lsp.gate.change_set import ChangeSet
from ai_lsp.gate.decide import Decision
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.grading import missing_modules
from ai_lsp.gate.guards import NEEDS_APPROVAL
from ai_lsp.gate.report import Criterion, FileStatus, Probes, Report
from ai_lsp.settings.schema import Settings
from ai_lsp.system.workspace import display_path


@dataclass
class Gaps:
    """What no checker has seen of a change that passes."""

    mentions: list[Path] = field(default_factory=list)  # Files that use a changed name.
    packages: set[str] = field(default_factory=set)  # Newly declared, and not installed.


def summarize(
    case: ChangeSet,
    assessment: Assessment,
    decision: Decision,
    probes: Sequence[Probes],
    settings: Settings,
    gaps: Gaps,
    *,
    is_change: bool = True,
) -> Report:
    mentioned = {*decision.findings, *decision.debts}
    unknowable = {finding for finding, graded in assessment.grades.items() if graded.remedy}
    return Report(
        _verdict(case, assessment, decision, gaps, is_change),
        settings.policy,
        Criterion(settings.max_errors, settings.max_warnings, decision.errors, decision.warnings),
        change_id=case.id if is_change and case.files else "",
        paths=case.paths,
        files=dict.fromkeys(gaps.mentions, FileStatus.UNCHECKED) | _statuses(case, assessment),
        debts=tuple(decision.debts),
        notes=tuple(f for f in assessment.new if f not in mentioned and f not in unknowable),
        accepted=tuple(decision.accepted),
        probes=tuple(probes),
        needs_approval=any(finding.code in NEEDS_APPROVAL for finding in decision.findings),
    )


def _statuses(case: ChangeSet, assessment: Assessment) -> dict[Path, FileStatus]:
    partial = {finding.place.path for finding, it in assessment.grades.items() if it.remedy}
    partial |= assessment.blind_spots.keys()
    statuses = {}
    for difference, kind in case.files:
        path = difference.change.path
        if kind is FileKind.CHECKED:
            is_partial = path in partial or missing_modules(assessment.after.get(path, ()))
            statuses[path] = FileStatus.PARTIAL if is_partial else FileStatus.CHECKED
        elif path in case.syntax_only:
            statuses[path] = FileStatus.SYNTAX
        else:
            is_code = kind is FileKind.UNREADABLE
            statuses[path] = FileStatus.FAILED if is_code else FileStatus.UNCHECKED
    failed = (path for path in assessment.failures if not path.is_dir())
    return statuses | dict.fromkeys(failed, FileStatus.FAILED)


def _verdict(
    case: ChangeSet, assessment: Assessment, decision: Decision, gaps: Gaps, is_change: bool
) -> Verdict:
    if decision.reasons:
        return Verdict(Status.HOLD, tuple(decision.reasons), tuple(decision.findings))
    if not case.files:
        return Verdict(Status.PASS, (Reason("Nothing has changed.", ReasonCode.NO_CHANGE),))
    if not case.treated(FileKind.CHECKED):
        approved = Reason("Only what a person has allowed has changed.", ReasonCode.APPROVED)
        return Verdict(Status.UNCHECKED, (*_unchecked(case, gaps),) or (approved,))
    outcome = _outcome(case, assessment, decision) if is_change else _state(decision)
    partly = (Reason(it, ReasonCode.PARTLY_CHECKED) for it in _partly_checked(case, assessment))
    return Verdict(Status.PASS, (outcome, *partly, *_unchecked(case, gaps)))


def _outcome(case: ChangeSet, assessment: Assessment, decision: Decision) -> Reason:
    if decision.debts:
        debts = count(decision.debts, "error")
        where = ": it names what is yet to be written" if assessment.forward else " elsewhere"
        return Reason(f"The edit is sound, but leaves {debts} to mend{where}.", ReasonCode.DEBTS)
    scope = count(case.treated(FileKind.CHECKED), "changed file")
    if assessment.unchanged_checked:
        scope += f" and {count(assessment.unchanged_checked, 'other file')}"
    if decision.errors:
        errors = count(decision.errors, "error")
        return Reason(f"The policy allows the {errors} in {scope}.", ReasonCode.WITHIN_LIMITS)
    return Reason(f"No new errors in {scope}.", ReasonCode.NO_NEW_ERRORS)


def _state(decision: Decision) -> Reason:
    errors, warnings = count(decision.errors, "error"), count(decision.warnings, "warning")
    return Reason(f"The file has {errors} and {warnings}.", ReasonCode.WITHIN_LIMITS)


def _partly_checked(case: ChangeSet, assessment: Assessment) -> Iterator[str]:
    """What the checkers could not see."""
    if projects := [display_path(root, case.root) for root in assessment.unreached]:
        cause = next(iter(assessment.unreached.values()))
        yield f"The other files in {listed(projects)} were not checked. {cause}"
    for cause in dict.fromkeys(assessment.without_own_checker):
        yield f"The project's own checker gave no verdict. {cause}"
    if not assessment.knows_all_files:
        yield "The workspace is too large to search whole, so a dependent may have been missed."
    for sentence, files in _by_sentence(assessment.blind_spots, case.root):
        yield f"Only partly checked: {files}. {sentence}"
    findings = (each for path in case.paths for each in assessment.after.get(path, ()))
    if remedies := [graded.remedy for graded in assessment.grades.values() if graded.remedy]:
        yield f"It was only partly checked: {remedies[0]}"
    elif missing := [f"`{name}`" for name in missing_modules(findings)]:
        yield (
            f"It was only partly checked: the checker cannot find {listed(missing)}. "
            "`ai-lsp doctor` says where it looks."
        )


def _by_sentence(sentences: Mapping[Path, str], root: Path) -> Iterator[tuple[str, str]]:
    """Each different sentence, with a list of the files that it is about."""
    for sentence in dict.fromkeys(sentences.values()):
        paths = (path for path, its in sentences.items() if its == sentence)
        yield sentence, listed([display_path(path, root) for path in paths])


def _unchecked(case: ChangeSet, gaps: Gaps) -> Iterator[Reason]:
    def names(paths: Iterable[Path]) -> str:
        return listed([display_path(path, case.root) for path in paths])

    code = ReasonCode.NOT_CHECKED
    changes = [each.change for each in case.treated(FileKind.UNCHECKED)]
    for sentence, files in _by_sentence(case.syntax_only, case.root):
        yield Reason(f"Only the syntax of {files} was checked. {sentence}".strip(), code)
    if changes:
        yield Reason(f"No checker has read {names(change.path for change in changes)}.", code)
    if generated := [each.change.path for each in case.treated(FileKind.GENERATED)]:
        yield Reason(f"Passed over as generated or minified: {names(generated)}.", code)
    if mentions := [path for path in gaps.mentions if path not in case.paths]:
        yield Reason(f"A changed name is also in {names(mentions)}, which no checker reads.", code)
    if packages := [f"`{name}`" for name in sorted(gaps.packages)]:
        yield Reason(
            f"Unverified: the change declares {listed(packages)}, which nobody has installed. "
            "Models invent the names of packages, so a person should look each one up.",
            ReasonCode.UNVERIFIED_PACKAGE,
        )
    if cause := next((change.unreadable for change in changes if change.unreadable), None):
        yield Reason(cause, ReasonCode.NOT_CHECKED)
