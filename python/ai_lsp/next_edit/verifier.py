"""Lets through the suggestions that add no error, and that remove the one they are meant for.

They are tried together, as "Repair All" would apply them, so that a hundred cost one check. Each
try is compared with the work's base: an old error that a broken import hid is not a new one.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ai_lsp.changes.difference import Difference
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange, TextEdit
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.gate.suppressions import added_suppressions
from ai_lsp.next_edit.breakage import Breakage, find_breakage
from ai_lsp.next_edit.suggestion import Source, Suggestion, changes_of

_MAX_TRIES = 8  # For one batch of candidates.


class _Effect(NamedTuple):
    added: list[Finding]  # Each at the offset that it would have in today's text.
    mended: set[Finding]
    unchecked: set[Path]


class Verifier:
    def __init__(self, checkers: Checkers, breakage: Breakage) -> None:
        self.passed: list[Suggestion] = []
        self.mended: set[Finding] = set()
        self._checkers, self._breakage = checkers, breakage
        self._tries_left = 0

    async def admit(self, candidates: Iterable[Suggestion]) -> list[Suggestion]:
        """Returns those that pass. Of those that exclude each other, the earlier is tried first."""
        waiting = [each for each in _distinct(candidates) if not _silences_checker(each)]
        before, self._tries_left = len(self.passed), _MAX_TRIES
        while self._tries_left and (batch := self._compatible(waiting)):
            tried = set(batch)
            waiting = [each for each in waiting if each not in tried]
            await self._admit_batch(batch)
        return self.passed[before:]

    def _compatible(self, candidates: Sequence[Suggestion]) -> list[Suggestion]:
        taken = _by_path(self.passed)
        batch = []
        for each in candidates:
            if each.target not in self.mended and not any(map(each.excludes, taken[each.path])):
                taken[each.path].append(each)
                batch.append(each)
        return batch

    async def _admit_batch(self, batch: Sequence[Suggestion]) -> None:
        if not batch or not self._tries_left:
            return
        self._tries_left -= 1
        added, mended, unchecked = await self._try([*self.passed, *batch])
        by_path = _by_path(batch)
        failed = {_nearest(by_path, error) for error in added} - {None}
        failed |= {each for each in batch if each.target and each.target not in mended}
        failed |= {each for each in batch if each.path in unchecked}
        if failed:
            await self._admit_batch([each for each in batch if each not in failed])
        elif not added and unchecked <= self._breakage.failures.keys():
            self.passed += _credited(batch, mended - self.mended)
            self.mended = mended
        elif len(batch) > 1:  # One of them breaks another file.
            await self._admit_batch(batch[: len(batch) // 2])
            await self._admit_batch(batch[len(batch) // 2 :])

    async def _try(self, suggestions: Sequence[Suggestion]) -> _Effect:
        breakage = self._breakage
        changes = {change.path: change for change in breakage.changes}
        for change in changes_of(suggestions):
            changes[change.path] = replace(changes.get(change.path, change), after=change.after)
        now = (each.place.path for each in breakage.findings)
        scope = replace(breakage.scope, callers=[*breakage.scope.callers, *now])
        outcome = await find_breakage(self._checkers, list(changes.values()), scope)

        edits = defaultdict[Path, list[TextEdit]](list)
        for each in suggestions:
            edits[each.path] += each.edits
        after = [_moved_back(each, edits[each.place.path]) for each in outcome.findings]

        def identity(finding: Finding) -> Hashable:
            path, start = finding.place.path, finding.place.start
            start = next((it.start for it in edits[path] if it.start <= start <= it.end), start)
            return path, start, finding.code, finding.message

        old, new = Counter(map(identity, breakage.findings)), Counter(map(identity, after))
        grown = new - old
        added = [it for it in after if it.severity is Severity.ERROR and identity(it) in grown]
        mended = {each for each in breakage.findings if identity(each) not in new}
        return _Effect(added, mended, set(outcome.failures))


def _moved_back(finding: Finding, edits: Sequence[TextEdit]) -> Finding:
    """The finding at the offset that its beginning had before the edits."""
    start = finding.place.start
    for edit in sorted(edits):
        if start < edit.start + len(edit.text):
            start = min(start, edit.start)
            break
        start += edit.end - edit.start - len(edit.text)
    return replace(finding, place=replace(finding.place, start=start))


def _nearest(by_path: dict[Path, list[Suggestion]], finding: Finding) -> Suggestion | None:
    def distance(each: Suggestion) -> tuple[bool, int]:
        line, start = finding.place.line, finding.place.start
        return all(place.line != line for place in each.places), each.distance(start)

    return min(by_path.get(finding.place.path, ()), key=distance, default=None)


def _credited(batch: Sequence[Suggestion], mended: set[Finding]) -> list[Suggestion]:
    by_path, by_target = _by_path(batch), {each.target: each for each in batch}
    mends = defaultdict[Suggestion | None, list[Finding]](list)
    for finding in mended:
        mends[by_target.get(finding) or _nearest(by_path, finding)].append(finding)
    # A rename or a new order of arguments is right only if it reaches every place.
    wholes = {each.reason for each in mends if each and each.source is not Source.REPEATED}
    return [
        replace(
            each, mends=tuple(mends[each]), is_repair=bool(mends[each]) or each.reason in wholes
        )
        for each in batch
    ]


def _by_path(suggestions: Iterable[Suggestion]) -> defaultdict[Path, list[Suggestion]]:
    by_path = defaultdict[Path, list[Suggestion]](list)
    for each in suggestions:
        by_path[each.path].append(each)
    return by_path


def _distinct(candidates: Iterable[Suggestion]) -> Iterable[Suggestion]:
    distinct: dict[Hashable, Suggestion] = {}
    for each in candidates:
        if each.edits:
            distinct.setdefault((each.path, each.edits), each)
    return distinct.values()


def _silences_checker(suggestion: Suggestion) -> bool:
    if suggestion.source is Source.CONSEQUENCE:
        return False
    change = FileChange(suggestion.path, suggestion.text, suggestion.result)
    return bool(added_suppressions([Difference(change)]))
