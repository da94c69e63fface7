"""Asks the checkers about both sides of a change. It decides nothing.

The new side comes first, because the old one matters only for files that then have findings.
"""

import asyncio
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.checkers.pool import Checkers
from ai_lsp.checkers.trial import Trial
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.gate.difference import Difference
from ai_lsp.gate.edits.novelty import Novelty, compare
from ai_lsp.gate.edits.probes import Overlay, ProbeCache, Prober
from ai_lsp.gate.grading import Graded, grade, unchecked_parts
from ai_lsp.gate.reach import Reach
from ai_lsp.gate.report import Probes
from ai_lsp.settings.schema import Policy

# A change to many files shares these out, and gets at least one for each file.
_MAX_CONTRACTS = 40
_ATTEMPTS = 3
_SIGNATURE = re.compile(r"\s*((async )?def |\) *->)")


@dataclass
class Evidence:
    """Findings go by the files' names after the change."""

    before: dict[Path, list[Finding]] = field(default_factory=dict)
    after: dict[Path, list[Finding]] = field(default_factory=dict)
    new: list[Finding] = field(default_factory=list)
    grades: dict[Finding, Graded] = field(default_factory=dict)
    probes: list[Probes] = field(default_factory=list)
    missing_modules: list[str] = field(default_factory=list)
    knows_all_files: bool = True


class Examiner:
    """Keeps what may outlast one change: the probes' answers, and who imports whom."""

    def __init__(self, checkers: Checkers) -> None:
        self.checkers, self.cache, self.reach = checkers, ProbeCache(), Reach(checkers.root)

    async def change(self, differences: Sequence[Difference], policy: Policy) -> Evidence:
        """Starts again if another file changed meanwhile: the change would be blamed for it."""
        if not differences:
            return Evidence()
        for _ in range(_ATTEMPTS):
            examination = _Examination(self, differences, policy)
            await examination.run()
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
        self._differences, self._policy = {each.change.path: each for each in differences}, policy
        self._changes = changes = [each.change for each in differences]
        self._old: Overlay = {c.path: None for c in changes} | {
            c.old_path: c.before for c in changes if c.before is not None
        }
        self._new: Overlay = {c.old_path: None for c in changes} | {
            c.path: c.after for c in changes if c.after is not None
        }

    async def run(self) -> None:
        async with self._checkers.trial(self._new) as trial:
            self.revisions.add(trial.revision)
            await self._ask_new_side(trial)
        async with self._checkers.trial(self._old) as trial:
            self.revisions.add(trial.revision)
            callers = await self._ask_old_side(trial)
        novelty = self._compare(without=callers)
        if not callers and not self._to_grade(novelty):
            return
        async with self._checkers.trial(self._new) as trial:
            self.revisions.add(trial.revision)
            if callers:
                self.evidence.after |= await self._findings(trial, callers)
                novelty = self._compare()
            await self._grade(trial, novelty)

    async def _ask_new_side(self, trial: Trial) -> None:
        self.evidence.knows_all_files = trial.knows_all_files
        written = [change.path for change in self._changes if change.after is not None]
        after, dependents = await asyncio.gather(
            self._findings(trial, written), self._reach.dependents(self._changes, trial)
        )
        self.evidence.after = after
        for path, findings in after.items():
            if findings:
                project = await trial.project(path)
                self.evidence.missing_modules += unchecked_parts(findings, project)
        after |= await self._findings(trial, dependents)
        created = [each for each in self._differences.values() if each.change.before is None]
        await self._probe(trial, self._new, created)

    async def _ask_old_side(self, trial: Trial) -> list[Path]:
        """Returns the callers that only the references have brought to light."""
        existing = [each for each in self._differences.values() if each.change.before is not None]
        await self._probe(trial, self._old, existing)
        after = self.evidence.after
        callers = self._reach.other_callers(self.evidence.probes, trial, {*after, *self._old})
        if not callers and not any(after.values()):
            return []
        # Any changed file may be where an old finding has moved from.
        names = {each.change.old_path: each.change.path for each in existing}
        names |= {path: path for path in after if after[path] and path not in self._differences}
        found = await self._findings(trial, [*names, *callers])
        self.evidence.before = {names.get(path, path): found[path] for path in found}
        return callers

    async def _probe(self, trial: Trial, side: Overlay, files: Sequence[Difference]) -> None:
        prober = Prober(self._cache, trial, side)
        limit = max(1, _MAX_CONTRACTS // len(self._differences))
        asked = [
            prober.touched(each, limit)
            for each in files
            if self._checkers.covers(each.change.old_path)
        ]
        self.evidence.probes += await asyncio.gather(*asked)

    async def _findings(self, trial: Trial, paths: Iterable[Path]) -> dict[Path, list[Finding]]:
        readable = [p for p in paths if self._checkers.covers(p) and _is_readable(p, trial)]
        found = await asyncio.gather(*map(trial.findings, readable))
        return dict(zip(readable, found, strict=True))

    def _compare(self, without: Sequence[Path] = ()) -> Novelty:
        before = {path: old for path, old in self.evidence.before.items() if path not in without}
        novelty = compare(before, self.evidence.after, list(self._differences.values()))
        self.evidence.new = novelty.new
        return novelty

    def _to_grade(self, novelty: Novelty) -> list[Finding]:
        whole = self._differences if self._policy == "strict" else ()
        present = (finding for path in whole for finding in self.evidence.after.get(path, ()))
        return _errors(dict.fromkeys([*novelty.new, *present]))

    async def _grade(self, trial: Trial, novelty: Novelty) -> None:
        """Code that checked before and fails now needs no further evidence.

        That does not hold in a file that the change mends: there the checker now sees further.
        """
        by_policy: dict[Policy, list[Finding]] = {"strict": [], self._policy: []}
        for error in self._to_grade(novelty):
            difference = self._differences.get(error.place.path)
            is_written = difference is not None and _is_new_code(error, difference)
            is_broken = not is_written and error.place.path not in novelty.mended
            by_policy["strict" if is_broken else self._policy].append(error)
        earlier = {path: text or "" for path, text in self._old.items()}
        for policy, errors in by_policy.items():
            graded = await grade(errors, trial, earlier, policy)
            self.evidence.grades |= {each.finding: each for each in graded}


def _is_new_code(error: Finding, difference: Difference) -> bool:
    """A clash between a rewritten signature and the old body or base is reported at the former."""
    if _SIGNATURE.match(error.place.source_line):
        for hunk in difference.hunks:
            if error.place.line - 1 in hunk.new and len(hunk.old) == len(hunk.new):
                old_line = hunk.old[hunk.new.index(error.place.line - 1)]
                return not _SIGNATURE.match(difference.before.content(old_line))
    return difference.writes(error.place)


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]


def _is_readable(path: Path, trial: Trial) -> bool:
    try:
        return trial.text(path) is not None
    except InputError:
        return False
