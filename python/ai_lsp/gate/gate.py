"""Takes a change through the probes, the checkers, the policy, the guards and the approvals."""

import asyncio
import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.changes.paths import inside
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.notebooks import is_notebook
from ai_lsp.gate.approvals import Approvals, let_through
from ai_lsp.gate.assess import (
    FINISHED,
    WHOLE_PROJECTS,
    Assessment,
    Scope,
    assess_file,
)
from ai_lsp.gate.change_set import ChangeSet
from ai_lsp.gate.decide import Decision, decide, decide_on_file
from ai_lsp.gate.dependents import projects_of
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.guards import REASONS, objections
from ai_lsp.gate.idle_suppressions import idle_suppressions
from ai_lsp.gate.mentions import unread_mentions
from ai_lsp.gate.merges import added_to_both
from ai_lsp.gate.probes import ProbeCache, Prober
from ai_lsp.gate.redaction import Redactor
from ai_lsp.gate.report import Forward, Probes, Report, Stage
from ai_lsp.gate.sides import Side, sides_of
from ai_lsp.gate.summary import Gaps, summarize
from ai_lsp.languages.checking import built_in, is_data
from ai_lsp.languages.test_layout import is_test_file
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import read_text
from ai_lsp.system.privacy import why_private

# How long a verdict waits for references. What they miss, the finished change's verdict finds.
_REFERENCE_SECONDS = {Stage.BEFORE_STEP: 1.0, Stage.STEP: 5.0, Stage.FINISHED: 2.0}
_MAX_CALLERS = 30
_FEW_FILES = 50  # So few are checked about as quickly as the callers alone.


class Gate:
    """Long-lived, and safe for calls that overlap. It never writes in the workspace.

    A path that leaves the workspace is an `InputError`.
    """

    def __init__(self, checkers: Checkers, approvals: Approvals | None = None) -> None:
        self.root, self.settings, self.checkers = checkers.root, checkers.settings, checkers
        self._approvals = approvals or Approvals(checkers.root)
        self.probe_cache = ProbeCache()

    async def judge(
        self,
        changes: Sequence[FileChange],
        stage: Stage,
        settings: Settings | None = None,
        *,
        spends_approval: bool = True,
        accepts: Callable[[Finding], bool] = lambda objection: False,
        since_other_parents: Sequence[Sequence[FileChange]] = (),
        seconds: float | None = None,
        forward: Forward = Forward.IN_STEPS,
    ) -> Report:
        """The change may be proposed or already written. A checker's failure gives HOLD.

        `settings` are those from before the work. A caller that only asks, and writes nothing on
        a PASS, leaves a person's approval unspent. Objections that the caller `accepts`, since a
        person has reviewed them elsewhere, are only listed. Projects that a finished change reaches
        and that take over `seconds` are named as unchecked. A merge answers only for what its
        changes `since_other_parents` bring too.
        """
        settings = settings or self.settings
        is_step, is_strict = stage is not Stage.FINISHED, settings.policy == "strict"
        case = ChangeSet(changes, self.checkers, self._approvals, is_by_hand=is_step)
        waivers, checked = self._approvals.waivers(), case.treated(FileKind.CHECKED)
        probes = await self._probe_side(case, stage, is_old=True)
        scopes = {
            Stage.BEFORE_STEP: Scope(),
            Stage.STEP: Scope(_callers(probes), whole_up_to=_FEW_FILES),
            Stage.FINISHED: replace(FINISHED, seconds=seconds),
        }
        tests_lead = forward is Forward.IN_TESTS_TOO and self._has_only_tests(checked)
        is_allowed = forward is not Forward.NEVER and not is_strict
        scope = replace(scopes[stage], finds_forward=is_allowed and (is_step or tests_lead))
        assessment = await case.assess(scope, trusts_checker=is_strict)
        probes += await self._probe_side(case, stage, is_old=False)
        idle = await idle_suppressions(self.checkers, case, assessment, scope, is_strict)
        found = [each for each in objections(case.files, self.root) if each.place not in idle]
        for each in since_other_parents:
            other = ChangeSet(each, self.checkers, self._approvals)
            found = await added_to_both(other, scope, assessment, found)
        assessment.new = case.unwaived(assessment.new, waivers)
        decision = decide(
            assessment, case.treated(FileKind.CHECKED, FileKind.SYNTAX), stage, settings
        )
        found = case.unwaived(found, waivers)
        decision.accepted = [finding for finding in found if accepts(finding)]
        _add(decision, [finding for finding in found if not accepts(finding)])
        gaps = Gaps() if decision.reasons else await self._gaps(case, probes, stage)
        report = summarize(case, assessment, decision, probes, settings, gaps)
        is_approved = report.verdict.held and self._is_approved(case, decision, spends_approval)
        if is_approved or (case.waived and not report.verdict.held):
            report = let_through(report, case.waived)
        return Redactor(self.root, settings.exclude).report(report)

    async def errors_brought(self, changes: Sequence[FileChange]) -> list[Finding]:
        """The errors that would hold the change if it were finished. It delays no other call."""
        case = ChangeSet(changes, self.checkers, self._approvals)
        assessment = await case.assess(replace(WHOLE_PROJECTS, in_background=True))
        new = case.unwaived(assessment.new, self._approvals.waivers())
        return list(Redactor(self.root, self.settings.exclude).findings(assessment.counted(new)))

    async def warm_up(self) -> None:
        """Has each language's largest project checked. It downloads and delays nothing."""
        for own_checkers in (False, True):  # For steps first, and then for the finished change.
            await self._survey_largest_projects(own_checkers)

    async def _survey_largest_projects(self, own_checkers: bool) -> None:
        async with self.checkers.trial({}, background=True, own_checkers=own_checkers) as trial:
            languages = (await asyncio.to_thread(projects_of, trial)).values()
            largest = (max(projects.values(), key=len) for projects in languages)
            for paths in sorted(largest, key=len, reverse=True):  # The likeliest to be edited.
                with suppress(CheckerError):
                    needed = {trial.server(path).package for path in paths}
                    if all(package.modules.is_dir() for package in needed if package):
                        await trial.digests(paths)

    async def judge_file(self, path: Path) -> Report:
        """The file as it is, in its buffer or on disk, with all its findings counted."""
        settings, text = self.settings, await self._text(path)
        text = read_text(path) if is_notebook(path) else text  # A change has a notebook's JSON.
        case = ChangeSet([FileChange(path, None, text)], self.checkers, self._approvals)
        assessment, decision, probes = Assessment(), Decision(), []
        if case.treated(FileKind.SECRET):
            _add(decision, objections(case.files, self.root))
        elif case.treated(FileKind.CHECKED):
            async with self.checkers.trial({}, fresh=False) as trial:
                assessment = await assess_file(trial, case.paths[0])
                with suppress(CheckerError):
                    probes = [await Prober(self.probe_cache, trial).at(case.paths[0], None)]
            decision = decide_on_file(assessment, case.paths[0], settings)
        elif case.syntax_only:
            decision = decide(await case.assess(Scope()), [], Stage.FINISHED, settings)
        report = summarize(case, assessment, decision, probes, settings, Gaps(), is_change=False)
        return Redactor(self.root, settings.exclude).report(report)

    async def probe(self, path: Path, offset: int | None) -> Probes:
        """The outline, and the contract of the name at `offset`. It may raise `CheckerError`."""
        exclude = self.settings.exclude
        if reason := why_private(path, self.root, exclude, await self._text(path)):
            raise InputError(f"{path.name} is not probed. {reason}")
        if not self.checkers.covers(path := inside(path, self.root)):
            return Probes(path, ())
        async with self.checkers.trial({}) as trial:
            probes = await Prober(self.probe_cache, trial).at(path, offset)
        return Redactor(self.root, exclude).probes(probes)

    async def _probe_side(self, case: ChangeSet, stage: Stage, *, is_old: bool) -> list[Probes]:
        """Probes the edited files as they were, or else the created ones."""
        checked = case.treated(FileKind.CHECKED)
        probed = [each for each in checked if (each.change.before is not None) == is_old]
        if not probed:
            return []
        changes, is_whole = [each.change for each in case.shown], stage is not Stage.BEFORE_STEP
        old, new = sides_of(changes, case.others, self.root, is_whole=is_whole)
        # With the created files, the old side can use the server that the new one needs.
        created = {each.path: each.after for each in changes if each.before is None}
        texts, files = Side({**old.texts, **created}, old.settings) if is_old else new
        options = {"fresh": is_old, "own_checkers": stage is Stage.FINISHED}
        async with self.checkers.trial(texts, settings_files=files, **options) as trial:
            prober = Prober(self.probe_cache, trial, _REFERENCE_SECONDS[stage])
            return await prober.all_touched(probed)

    def _has_only_tests(self, differences: Sequence[Difference]) -> bool:
        paths = (each.change.path for each in differences if not is_data(each.change.path))
        return all(is_test_file(path.relative_to(self.root)) for path in paths)

    async def _gaps(self, case: ChangeSet, probes: Sequence[Probes], stage: Stage) -> Gaps:
        gaps = Gaps()
        async with self.checkers.trial({}, fresh=False) as trial:
            for checking, (difference, _) in itertools.product(built_in().values(), case.files):
                with suppress(CheckerError):
                    gaps.packages.update(
                        checking.uninstalled_packages(difference.change, trial.files)
                    )
        if stage is Stage.FINISHED:
            asked = (case.treated(FileKind.CHECKED), probes, self.root, self.checkers.covers)
            found = await asyncio.to_thread(unread_mentions, *asked)
            exclude = self.settings.exclude
            gaps.mentions = [it for it in found if not why_private(it, self.root, exclude, "")]
        return gaps

    async def _text(self, path: Path) -> str:
        real = inside(path, self.root)
        async with self.checkers.trial({}) as trial:
            text = trial.text(real)
        return read_text(real) if text is None else text

    def _is_approved(self, case: ChangeSet, decision: Decision, spends: bool) -> bool:
        if not spends:
            return self._approvals.is_granted(case.id)
        return self._approvals.spend(case.id, case.waivers_for(decision.findings))


def _callers(probes: Sequence[Probes]) -> list[Path]:
    uses = (use for each in probes for symbol in each.contracts for use in symbol.references)
    probed = {each.path for each in probes}
    return list(dict.fromkeys(use.path for use in uses if use.path not in probed))[:_MAX_CALLERS]


def _add(decision: Decision, found: Sequence[Finding]) -> None:
    for code in dict.fromkeys(finding.code for finding in found):
        decision.hold(REASONS[code], (finding for finding in found if finding.code == code))
