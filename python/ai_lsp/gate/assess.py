"""Asks the checkers about both sides of a change. It decides nothing.

The old side comes first, because a checker mostly has it worked out already. It matters only for
files that have findings afterwards, so it is asked about those that had some when last seen, and a
wrong guess costs a second visit.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import Overlay, overlays_of
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.gate.grading import Graded, grade, unchecked_parts
from ai_lsp.gate.new_findings import Novelty, compare, is_new_code
from ai_lsp.gate.probes import ProbeCache, Prober
from ai_lsp.gate.reach import Reach
from ai_lsp.gate.report import Probes
from ai_lsp.lsp.trial import Trial
from ai_lsp.settings.schema import Policy

# A change to many files shares these out, and gets at least one for each file.
_MAX_CONTRACTS = 40
_ATTEMPTS = 3
_TURNS_TO_ASK = 5


@dataclass
class Evidence:
    """Findings go by the files' names after the change."""

    before: dict[Path, list[Finding]] = field(default_factory=dict)
    after: dict[Path, list[Finding]] = field(default_factory=dict)
    new: list[Finding] = field(default_factory=list)
    grades: dict[Finding, Graded] = field(default_factory=dict)
    probes: list[Probes] = field(default_factory=list)
    missing_modules: list[str] = field(default_factory=list)
    untried_settings: list[Path] = field(default_factory=list)
    knows_all_files: bool = True


class Examiner:
    """Keeps what outlasts a change: the probes' answers, who imports whom, and what was clean."""

    def __init__(self, checkers: Checkers, for_old_side: Checkers | None = None) -> None:
        self.checkers, self.for_old_side = checkers, for_old_side or checkers
        self.cache, self.reach = ProbeCache(), Reach(checkers.root)
        self.had_findings: dict[Path, bool] = {}

    async def change(
        self, differences: Sequence[Difference], policy: Policy, governed: Sequence[Path] = ()
    ) -> Evidence:
        """Starts again if another file changed meanwhile: the change would be blamed for it.

        The `governed` files are checked too, since their settings differ between the sides.
        """
        if not differences:
            return Evidence()
        for _ in range(_ATTEMPTS):
            examination = _Examination(self, differences, policy)
            await examination.run(governed)
            if len(examination.revisions) == 1 or not examination.evidence.new:
                break
        return examination.evidence

    async def file(self, path: Path) -> Evidence:
        async with self.checkers.trial({}) as trial:
            probes = await Prober(self.cache, trial, {}).at(path, None)
            findings = await trial.findings(path)
            graded = await grade(_errors(findings), trial, {}, "strict")
            missing = unchecked_parts(findings, await trial.project(path))
        grades = {each.finding: each for each in graded}
        return Evidence({}, {path: findings}, findings, grades, [probes], missing)


class _Examination:
    def __init__(self, examiner: Examiner, differences: Sequence[Difference], policy: Policy):
        self.evidence, self.revisions = Evidence(), set[int]()
        self._checkers, self._cache, self._reach = examiner.checkers, examiner.cache, examiner.reach
        self._for_old_side, self._had_findings = examiner.for_old_side, examiner.had_findings
        self._only_governed = set[Path]()
        self._differences, self._policy = {each.change.path: each for each in differences}, policy
        self._changes = [each.change for each in differences]
        self._old, self._new = overlays_of(self._changes)
        self._old_names = {c.path: c.old_path for c in self._changes if c.before is not None}

    async def run(self, governed: Sequence[Path]) -> None:
        async with self._trial(self._old) as trial:
            dependents = await self._ask_old_side(trial)
        self._only_governed = set(governed).difference(dependents, self._new)
        async with self._trial(self._new) as trial:
            await self._ask_new_side(trial, [*dependents, *sorted(self._only_governed)])
            if not (unasked := self._unasked()):
                await self._grade(trial, self._compare())
                return
        async with self._trial(self._old) as trial:
            await self._ask_old_findings(trial, unasked)
        if self._to_grade(novelty := self._compare()):
            async with self._trial(self._new) as trial:
                await self._grade(trial, novelty)

    @asynccontextmanager
    async def _trial(self, side: Overlay) -> AsyncIterator[Trial]:
        checkers = self._for_old_side if side is self._old else self._checkers
        async with checkers.trial(side) as trial:
            self.revisions.add(trial.revision)
            yield trial

    async def _ask_old_side(self, trial: Trial) -> list[Path]:
        """Returns the dependents."""
        self.evidence.knows_all_files = trial.knows_all_files
        edited = [self._differences[path] for path in self._old_names]
        prober = Prober(self._cache, trial, self._old)
        covered = filter(self._checkers.covers, self._old_names.values())
        await asyncio.gather(*map(prober.outline, covered))
        *_, dependents = await asyncio.gather(
            self._probe(prober, edited),
            self._ask_old_findings(trial, self._suspects(self._old_names)),
            self._search(trial),
        )
        known = {*dependents, *self._old}
        dependents += self._reach.other_callers(self.evidence.probes, trial, known)
        await self._ask_old_findings(trial, self._suspects(dependents))
        return dependents

    async def _search(self, trial: Trial) -> list[Path]:
        """Its thread starves the loop, so the questions go out first and are answered meanwhile."""
        for _ in range(_TURNS_TO_ASK):
            await asyncio.sleep(0)
        return await self._reach.dependents(self._changes, trial)

    async def _ask_new_side(self, trial: Trial, dependents: Sequence[Path]) -> None:
        written = [change.path for change in self._changes if change.after is not None]
        after = self.evidence.after = await self._each(
            trial.findings, trial, [*written, *dependents]
        )
        for path in filter(after.get, written):
            self.evidence.missing_modules += unchecked_parts(after[path], await trial.project(path))
        self._had_findings |= {path: bool(findings) for path, findings in after.items()}
        created = [each for each in self._differences.values() if each.change.before is None]
        await self._probe(Prober(self._cache, trial, self._new), created)

    async def _ask_old_findings(self, trial: Trial, paths: Sequence[Path]) -> None:
        """`paths` are the names after the change."""
        names = {path: self._old_names.get(path, path) for path in paths}
        found = await self._each(trial.baseline, trial, names.values())
        self.evidence.before |= {path: found.get(name, []) for path, name in names.items()}
        self._had_findings |= {path: bool(findings) for path, findings in found.items()}

    def _suspects(self, paths: Iterable[Path]) -> list[Path]:
        """Those likely to have findings. A file that was never seen is taken to be like most."""
        seen = self._had_findings
        is_usual = sum(seen.values()) * 2 > len(seen)
        return [path for path in paths if seen.get(path, is_usual)]

    def _unasked(self) -> list[Path]:
        """The files whose old findings turn out to matter."""
        flawed = [path for path, findings in self.evidence.after.items() if findings]
        # Any changed file may be where an old finding has moved from.
        needed = [*self._old_names, *(p for p in flawed if p not in self._differences)]
        return [path for path in needed if flawed and path not in self.evidence.before]

    async def _probe(self, prober: Prober, files: Sequence[Difference]) -> None:
        limit = max(1, _MAX_CONTRACTS // len(self._differences))
        asked = [
            prober.touched(each, limit)
            for each in files
            if self._checkers.covers(each.change.old_path)
        ]
        self.evidence.probes += await asyncio.gather(*asked)

    async def _each(
        self, ask: Callable[[Path], Awaitable[list[Finding]]], trial: Trial, paths: Iterable[Path]
    ) -> dict[Path, list[Finding]]:
        readable = [
            p for p in paths if self._checkers.covers(p) and trial.readable_text(p) is not None
        ]
        found = await asyncio.gather(*map(ask, readable))
        return dict(zip(readable, found, strict=True))

    def _compare(self) -> Novelty:
        differences = list(self._differences.values())
        novelty = compare(self.evidence.before, self.evidence.after, differences)
        self.evidence.new = novelty.new
        return novelty

    def _to_grade(self, novelty: Novelty) -> list[Finding]:
        whole = self._differences if self._policy == "strict" else ()
        present = (finding for path in whole for finding in self.evidence.after.get(path, ()))
        return _errors(dict.fromkeys([*novelty.new, *present]))

    async def _grade(self, trial: Trial, novelty: Novelty) -> None:
        """Code that checked before and fails now needs no further evidence.

        That does not hold where the checker now sees further: in a file that the change mends, or
        one that only has other settings.
        """
        seen_anew = novelty.mended | self._only_governed
        by_policy: dict[Policy, list[Finding]] = {"strict": [], self._policy: []}
        for error in self._to_grade(novelty):
            difference = self._differences.get(error.place.path)
            is_written = difference is not None and is_new_code(error, difference)
            is_broken = not is_written and error.place.path not in seen_anew
            by_policy["strict" if is_broken else self._policy].append(error)
        earlier = {path: text or "" for path, text in self._old.items()}
        for policy, errors in by_policy.items():
            graded = await grade(errors, trial, earlier, policy)
            self.evidence.grades |= {each.finding: each for each in graded}


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]
