"""Asks the checkers about both sides of a change, and grades what is new. It decides nothing.

The old side matters only where the new one has findings, so it is asked second, and only there.
"""

import asyncio
import math
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange, overlays_of
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.gate.dependents import reached_files
from ai_lsp.gate.grading import Grade, Graded, Grader
from ai_lsp.gate.new_findings import Comparison, compare, is_new_code
from ai_lsp.gate.own_checkers import TOO_SLOW, Ruling, commands_for, overruled, rule
from ai_lsp.gate.removed_packages import RemovedPackages
from ai_lsp.gate.sides import settings_changes, sides_of
from ai_lsp.languages.checking import checking_for
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import MisconfiguredError
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.trial import Trial

_ATTEMPTS = 3
_SERVERS_AT_ONCE = 3


@dataclass(frozen=True)
class Scope:
    """Which files are checked beside the changed ones."""

    callers: Sequence[Path] = ()
    # In a workspace of at most so many files, every project that the change can reach is checked.
    whole_up_to: float = 0
    stays_near: bool = False  # Of those, only the projects that have a changed file or a caller.
    seconds: float | None = None  # What whole projects may take, before they count as unreached.
    in_background: bool = False  # It gives way to every other question.
    by_own_checkers: bool = False  # Whole projects are judged by the programs that they install.
    finds_forward: bool = False  # It asks which errors only name what is yet to be written.
    grades_old_errors: bool = False  # Those of the changed files.


WHOLE_PROJECTS = Scope(whole_up_to=math.inf)
FINISHED = Scope(whole_up_to=math.inf, by_own_checkers=True)


@dataclass
class Assessment:
    """Findings go by the files' names after the change."""

    before: dict[Path, list[Finding]] = field(default_factory=dict)
    after: dict[Path, list[Finding]] = field(default_factory=dict)
    new: list[Finding] = field(default_factory=list)
    grades: dict[Finding, Graded] = field(default_factory=dict)
    forward: set[Finding] = field(default_factory=set)
    # With its cause, each file whose checker failed on it because of the change, or may have.
    failures: dict[Path, str] = field(default_factory=dict)
    # With its cause, each other project that could not be checked, through no fault of the change.
    unreached: dict[Path, str] = field(default_factory=dict)
    # The files that a project's own command line has checked, and why any could not.
    ruled: set[Path] = field(default_factory=set)
    without_own_checker: list[str] = field(default_factory=list)
    unchanged_checked: set[Path] = field(default_factory=set)
    knows_all_files: bool = True
    # What its server cannot have seen, for each changed file of which there is such a part.
    blind_spots: dict[Path, str] = field(default_factory=dict)

    def counted(self, findings: Iterable[Finding]) -> list[Finding]:
        """The errors among these findings that count."""
        return [each for each in _errors(findings) if self.grades[each].grade is Grade.COUNTS]


async def assess(
    checkers: Checkers,
    differences: Sequence[Difference],
    scope: Scope,
    *,
    others: Sequence[FileChange] = (),
    trusts_checker: bool = False,
) -> Assessment:
    """What the checkers say about changes to files that they read.

    `others` are the changes to other files, which may configure them. With `trusts_checker`, no
    error needs evidence, and the old errors of the changed files are graded too.
    """
    changes = [each.change for each in differences]
    (old_texts, old_settings), (new_texts, new_settings) = sides_of(
        changes, others, checkers.root, is_whole=bool(scope.whole_up_to)
    )
    assessment = Assessment()
    for _ in range(_ATTEMPTS if changes or others else 0):
        options = {"background": scope.in_background, "own_checkers": scope.by_own_checkers}
        async with (
            checkers.trial(new_texts, settings_files=new_settings, **options) as new,
            checkers.trial(old_texts, settings_files=old_settings, fresh=False, **options) as old,
        ):
            revision = checkers.revision
            run = _Run(old, new, differences, others, scope, trusts_checker)
            assessment = await run.assess()
        if run.old_settings_are_broken and old_settings != new_settings:
            old_settings = new_settings  # The mended ones are all that there is to go by.
        elif not assessment.new or await checkers.refresh() == revision:
            break  # Otherwise another file changed meanwhile, and this change would be blamed.
    return assessment


async def assess_file(trial: Trial, path: Path) -> Assessment:
    """The file as it is, as if all of it were new."""
    try:
        findings = await trial.findings(path)
        grader = Grader(trial, trial, {})
        graded = [await grader.grade(error, trusts_checker=True) for error in _errors(findings)]
    except CheckerError as error:
        return Assessment(failures={path: str(error)})
    grades = {each.finding: each for each in graded}
    spots = _blind_spots([path], trial, ())
    return Assessment({}, {path: findings}, findings, grades, blind_spots=spots)


@dataclass
class _Work:
    """The files of one server's process."""

    changed: list[Path] = field(default_factory=list)
    callers: list[Path] = field(default_factory=list)
    projects: dict[Server, list[Path]] = field(default_factory=lambda: defaultdict(list))


class _Run:
    def __init__(
        self,
        old: Trial,
        new: Trial,
        differences: Sequence[Difference],
        others: Sequence[FileChange],
        scope: Scope,
        trusts_checker: bool,
    ) -> None:
        self.old_settings_are_broken = False
        self._old, self._new = old, new
        self._scope, self._trusts_checker = scope, trusts_checker
        self._differences = {each.change.path: each for each in differences}
        self._changes = [each.change for each in differences]
        self._settings = settings_changes([*self._changes, *others])
        is_whole = scope.whole_up_to == math.inf
        self._removed = RemovedPackages([*self._changes, *others] if is_whole else (), new)
        self._old_names = {c.path: c.old_path for c in self._changes if c.before is not None}
        self._result = Assessment(knows_all_files=new.knows_all_files)
        self._reached: list[Path] = []
        self._own_findings: dict[Finding, Project] = {}
        self._slots = asyncio.Semaphore(_SERVERS_AT_ONCE)

    async def assess(self) -> Assessment:
        scope = self._scope
        deadline = scope.seconds and asyncio.get_running_loop().time() + scope.seconds
        work = await self._plan(scope)
        asking = asyncio.ensure_future(self._ask_own_checkers(deadline))
        rulings, _ = await asyncio.gather(
            asking, asyncio.gather(*(self._check(each, asking, deadline) for each in work))
        )
        result = self._result
        if self._compare().new:
            # Any changed file may be where an old finding has moved from.
            await self._ask_old(path for path in self._old_names if path not in result.before)
        self._adopt(rulings)
        await self._grade(self._compare())
        result.blind_spots = _blind_spots(self._differences, self._new, rulings)
        return result

    async def _plan(self, scope: Scope) -> Iterable[_Work]:
        work = defaultdict[Hashable, _Work](_Work)
        for path in self._readable(self._differences):
            try:
                work[self._new.server(path).process].changed.append(path)
            except CheckerError as error:
                self._result.failures[path] = str(error)
        unchanged = self._readable(set(scope.callers) - self._differences.keys())
        is_whole = scope.whole_up_to and len(self._new.source_files()) <= scope.whole_up_to
        importers = set[Path]()  # A survey would find them the same on both sides.
        if is_whole:
            changes = [*self._changes, *self._settings]
            self._reached = await asyncio.to_thread(reached_files, changes, self._new)
            if scope.stays_near:
                near = set(
                    map(self._project_root, self._readable([*self._differences, *unchanged]))
                )
                near |= {self._project_root(it.old_path) for it in self._changes if not it.after}
                self._reached = [it for it in self._reached if self._project_root(it) in near]
            importers = set(await asyncio.to_thread(self._removed.importers))
            self._reached += importers.difference(self._reached)
            unchanged = [path for path in self._reached if path not in self._differences]
        broken = set[str]()
        for path in unchanged:
            try:
                server = self._new.server(path)
            except CheckerError as error:
                if str(error) not in broken:
                    broken.add(str(error))
                    await self._note_failure_of_dependent(path, error)
                continue
            if is_whole and path not in importers:
                work[server.process].projects[server].append(path)
            else:
                work[server.process].callers.append(path)
        return work.values()

    async def _check(
        self, work: _Work, rulings: Awaitable[list[Ruling]], deadline: float | None
    ) -> None:
        """Does all of one server's work in a row, since servers may have to take turns."""
        after = self._result.after
        async with self._slots:
            await self._ask_new([*work.changed, *work.callers], self._new.remembered_findings)
            # A weaker server stands in only for a command line that has failed.
            for server in [each for each in work.projects if each.misses]:
                if any(
                    not it.cause and work.projects[server][0] in it.paths for it in await rulings
                ):
                    del work.projects[server]
            if suspects := await self._suspects(work, deadline):
                await self._ask_new(suspects, self._new.findings)
            flawed = [path for path in (*work.changed, *work.callers, *suspects) if after.get(path)]
            if flawed:
                existed = [path for path in work.changed if path in self._old_names]
                await self._ask_old([*existed, *(p for p in flawed if p not in self._differences)])

    async def _ask_own_checkers(self, deadline: float | None) -> list[Ruling]:
        if not self._new.files.uses_own_checkers:
            return []
        commands = commands_for({*self._differences, *self._reached}, self._new)
        return [await rule(*each, self._old, self._new, deadline) for each in commands.items()]

    def _adopt(self, rulings: Sequence[Ruling]) -> None:
        """Puts the own checkers' findings in the place of ours. Ours stay where one has failed."""
        result, sound = self._result, [each for each in rulings if not each.cause]
        for ruling in sound:
            result.ruled |= ruling.paths
            result.unchanged_checked |= ruling.paths - self._differences.keys()
        result.failures = {p: why for p, why in result.failures.items() if p not in result.ruled}
        result.before = overruled(result.before, sound, self._old)
        result.after = overruled(result.after, sound, self._new)
        new_names = {old: new for new, old in self._old_names.items()}
        for ruling in rulings:
            if ruling.is_changes_fault:
                result.failures[ruling.command.project.root] = ruling.cause
            elif ruling.cause:
                result.without_own_checker.append(ruling.cause)
            else:
                for side, found in ((result.before, ruling.before), (result.after, ruling.after)):
                    for finding in found:
                        path = finding.place.path
                        name = new_names.get(path, path) if side is result.before else path
                        side.setdefault(name, []).append(finding)
                self._own_findings |= dict.fromkeys(ruling.after, ruling.command.project)

    async def _suspects(self, work: _Work, deadline: float | None) -> list[Path]:
        """The files of whole projects that have findings, and other ones than before."""
        if any(path in self._result.failures for path in work.changed):
            return []
        flawed: dict[Path, Hashable] = {}
        for paths in work.projects.values():
            try:
                async with asyncio.timeout_at(deadline):
                    flawed |= await self._new.digests(paths)
                self._result.unchanged_checked.update(paths)
            except CheckerError as error:
                await self._note_failure_of_dependent(paths[0], error)
            except TimeoutError:
                self._note_unreached(paths[0], TOO_SLOW)
        try:
            async with asyncio.timeout_at(deadline):
                before = await self._old.digests(flawed)
        except CheckerError as error:
            self.old_settings_are_broken |= isinstance(error, MisconfiguredError)
            self._note_unreached(next(iter(flawed)), str(error))
            return []
        except TimeoutError:
            self._note_unreached(next(iter(flawed)), TOO_SLOW)
            return []
        return self._readable(path for path in flawed if flawed[path] != before.get(path))

    async def _ask_new(
        self, paths: Sequence[Path], findings: Callable[[Path], Awaitable[list[Finding]]]
    ) -> None:
        async def ask(path: Path) -> None:
            try:
                self._result.after[path] = await findings(path)
            except CheckerError as error:
                if path in self._differences:
                    self._result.failures[path] = str(error)
                else:
                    await self._note_failure_of_dependent(path, error)

        await asyncio.gather(*map(ask, paths))
        checked = (path for path in paths if path in self._result.after)
        self._result.unchanged_checked.update(p for p in checked if p not in self._differences)

    async def _ask_old(self, paths: Iterable[Path]) -> None:
        """`paths` are the names after the change."""
        result = self._result

        async def ask(path: Path) -> None:
            name = self._old_names.get(path, path)
            try:
                is_readable = self._old.covers(name) and self._old.readable_text(name) is not None
                result.before[path] = (
                    await self._old.remembered_findings(name) if is_readable else []
                )
            except CheckerError as error:
                self.old_settings_are_broken |= isinstance(error, MisconfiguredError)
                if result.after.pop(path, None):
                    result.failures[path] = str(error)

        await asyncio.gather(*(ask(path) for path in paths if path not in result.failures))

    async def _note_failure_of_dependent(self, path: Path, error: CheckerError) -> None:
        """It is the change's fault only if the file could be checked before."""
        try:
            await self._old.findings(path)
        except CheckerError:
            self._note_unreached(path, str(error))
        else:
            self._result.failures[path] = str(error)

    def _note_unreached(self, path: Path, cause: str) -> None:
        self._result.unreached[self._project_root(path)] = cause

    def _project_root(self, path: Path) -> Path:
        checking = checking_for(path, self._new.files.settings)
        assert checking
        return checking.project_root(path, self._new.files)

    def _readable(self, paths: Iterable[Path]) -> list[Path]:
        trial = self._new
        return [p for p in paths if trial.covers(p) and trial.readable_text(p) is not None]

    def _compare(self) -> Comparison:
        result = self._result
        before = {
            path: [each for each in found if not self._removed.explain(each)]
            for path, found in result.before.items()
        }
        comparison = compare(before, result.after, list(self._differences.values()))
        result.new = comparison.new
        return comparison

    async def _grade(self, comparison: Comparison) -> None:
        """Code that checked before and fails now needs no further evidence.

        That does not hold where the checker now sees further: in a file that the change mends, or
        under other settings.
        """
        result, new = self._result, set(comparison.new)
        grades_old = self._trusts_checker or self._scope.grades_old_errors
        kept = (
            each for path in self._differences if grades_old for each in result.after.get(path, ())
        )
        earlier = {path: text or "" for path, text in overlays_of(self._changes)[0].items()}
        grader = Grader(self._new, self._old, earlier, self._own_findings, result.before)
        for error in _errors(dict.fromkeys([*comparison.new, *kept])):
            path = error.place.path
            difference = self._differences.get(path)
            is_written = difference is not None and is_new_code(error, difference)
            old_lines = (each.place.source_line for each in _errors(result.before.get(path, ())))
            is_old_code = not (is_written or error.place.source_line in old_lines)
            sees_further = path in comparison.mended or bool(self._settings)
            if path in result.failures:
                continue
            try:
                graded = await grader.grade(
                    error,
                    trusts_checker=self._trusts_checker,
                    seeks_precedent=error in new and not self._removed.explain(error),
                    was_sound=is_old_code and error in new and not sees_further,
                )
                result.grades[error] = graded
                may_be_forward = is_written and graded.grade is Grade.COUNTS
                if may_be_forward and self._scope.finds_forward and await grader.is_forward(error):
                    result.forward.add(error)
            except CheckerError as failure:
                result.failures[path] = str(failure)
        await self._add_slips(grader)
        result.new = [each for each in result.new if each.place.path not in result.failures]
        result.after = {p: found for p, found in result.after.items() if p not in result.failures}

    async def _add_slips(self, grader: Grader) -> None:
        result = self._result
        counted = {(error.place.path, error.name) for error in result.counted(result.grades)}
        for path in (self._differences.keys() & result.after.keys()) - result.ruled:
            lines, hunks = self._differences[path].after, self._differences[path].hunks
            written = [range(lines.start(it.new.start), lines.start(it.new.stop)) for it in hunks]
            with suppress(CheckerError):
                for slip in await grader.slips(path, written, result.after[path]):
                    if (path, slip.name) not in counted:
                        result.new.append(slip)
                        result.grades[slip] = Graded(slip, Grade.COUNTS)


def _blind_spots(paths: Iterable[Path], trial: Trial, rulings: Sequence[Ruling]) -> dict[Path, str]:
    spots = {}
    for path in filter(trial.blind_spots.__contains__, paths):
        ruling = next((each for each in rulings if path in each.paths and not each.cause), None)
        general = ruling.command.blind_spot(ruling.after) if ruling else trial.server(path).misses
        if spot := trial.blind_spots[path] or general:
            spots[path] = spot
    return spots


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]
