"""Asks the five sources in turn, the surest first. Each later one gets the errors that are left."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange, edited, overlays_of
from ai_lsp.domain.errors import CheckerError, ModelError
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.gate.assess import Scope
from ai_lsp.next_edit.breakage import Breakage, find_breakage, scopes_for
from ai_lsp.next_edit.model import ModelRepairs
from ai_lsp.next_edit.moves import follow_moves
from ai_lsp.next_edit.quick_fixes import quick_fixes
from ai_lsp.next_edit.renames import Rename, follow_rename, mend_new_uses, renames_in
from ai_lsp.next_edit.repeats import carry_repairs, repeat_changes
from ai_lsp.next_edit.signatures import follow_signature, signatures_in
from ai_lsp.next_edit.suggestion import Suggestion
from ai_lsp.next_edit.verifier import Verifier
from ai_lsp.next_edit.work import TokenDifference, Work, difference_of
from ai_lsp.system.privacy import why_private

_MAX_MODEL_REQUESTS = 5


@dataclass(frozen=True)
class Outcome:
    """`problems` say what could not be checked or asked."""

    suggestions: list[Suggestion]
    errors_left: list[Finding]
    problems: list[str]

    @property
    def repairs(self) -> list[Suggestion]:
        return [each for each in self.suggestions if each.is_repair]


@dataclass(frozen=True)
class Finder:
    checkers: Checkers
    model: ModelRepairs | None = None
    is_dismissed: Callable[[Suggestion], bool] = lambda suggestion: False
    is_hidden: Callable[[Path], bool] = lambda path: False  # Beside secret and excluded files.

    async def all_for(self, changes: Sequence[FileChange], scope: Scope | None = None) -> Outcome:
        scope = scope or (await scopes_for(self.checkers, changes)).whole
        breakage = await find_breakage(self.checkers, changes, scope)
        found, problems = list[Suggestion](), list(dict.fromkeys(breakage.failures.values()))
        try:
            async for batch in self.suggest(breakage):
                found += batch
        except (CheckerError, ModelError) as error:
            problems.append(str(error))
        mended = {error for each in found for error in each.mends}
        left = [error for error in breakage.errors if error not in mended]
        return Outcome(sorted(found, key=lambda each: (each.path, each.edits)), left, problems)

    async def suggest(
        self, breakage: Breakage, recent: Sequence[FileChange] = ()
    ) -> AsyncIterator[list[Suggestion]]:
        """Yields suggestions as soon as they have passed.

        `recent` are the changes since the work last had no error. They show the rename of a
        function that the work itself wrote, which a comparison with the commit cannot.
        """
        verifier = Verifier(self.checkers, breakage)
        checked = {each.change.path for each in breakage.differences}
        latest = [difference_of(each) for each in recent if each.path in checked]
        async with (
            self._work(breakage.differences, breakage) as whole,
            self._work(latest, breakage) as newest,
        ):
            works = [newest, whole] if latest else [whole]
            async for candidates in self._candidates(works, breakage, verifier):
                wanted = (each for each in candidates if self._may_offer(each, works, breakage))
                if passed := await verifier.admit(await asyncio.to_thread(list, wanted)):
                    yield passed

    @asynccontextmanager
    async def _work(
        self, differences: Sequence[TokenDifference], breakage: Breakage
    ) -> AsyncIterator[Work]:
        old_texts, new_texts = overlays_of([each.change for each in differences])
        usable = [
            each
            for each in differences
            if each.change.path not in breakage.unparsed | breakage.failures.keys()
            and not self._is_private(each.change.path)
        ]
        scope = breakage.scope
        async with (
            self.checkers.trial(old_texts, fresh=False, background=scope.in_background) as old,
            self.checkers.trial(new_texts, fresh=False, background=scope.in_background) as new,
        ):
            changed = (path for it in breakage.changes for path in (it.old_path, it.path))
            only = None if scope.whole_up_to else {*scope.callers, *changed}
            yield Work(differences, usable, breakage.findings, old, new, only)

    async def _candidates(
        self, works: Sequence[Work], breakage: Breakage, verifier: Verifier
    ) -> AsyncIterator[Sequence[Suggestion]]:
        def left(findings: Sequence[Finding]) -> list[Finding]:
            return [each for each in findings if each not in verifier.mended]

        whole = works[-1]
        renames = {work: await renames_in(work) for work in works}
        for work in works:
            yield await _consequences(work, renames[work])
            yield await asyncio.to_thread(list, carry_repairs(work, left(breakage.errors)))
            if not left(breakage.errors):
                break
        explained = {(each.old_name, each.name) for own in renames.values() for each in own}
        yield await asyncio.to_thread(repeat_changes, whole, explained)
        if breakage.unparsed:
            return  # The other errors may be its echoes.
        warnings = [each for each in breakage.findings if each.severity is Severity.WARNING]
        yield await quick_fixes(works, left([*breakage.errors, *warnings]))
        for error in self._for_model(whole, left(breakage.errors)):
            if self.model and left([error]):
                cause = breakage.causes[error]
                cause = None if cause and self._is_private(cause.path) else cause
                yield [await self.model.suggest(whole, error, cause)]

    def _for_model(self, work: Work, errors: Sequence[Finding]) -> list[Finding]:
        """What the user has just written is theirs to finish, with ghost text."""
        lines = {(each.place.path, each.place.line): each for each in errors if self.model}
        old = (each for each in lines.values() if not work.is_in_hunk(each.place))
        public = (
            each
            for each in old
            if not self._is_private(each.place.path, work.text(each.place.path))
        )
        return list(islice(public, _MAX_MODEL_REQUESTS))

    def _may_offer(self, suggestion: Suggestion, works: Sequence[Work], breakage: Breakage) -> bool:
        if not suggestion.edits or suggestion.path in breakage.unparsed:
            return False
        if self._is_private(suggestion.path, suggestion.text) or self.is_dismissed(suggestion):
            return False
        return not any(_undoes(suggestion, work) for work in works)

    def _is_private(self, path: Path, text: str = "") -> bool:
        root, exclude = self.checkers.root, self.checkers.settings.exclude
        return self.is_hidden(path) or bool(why_private(path, root, exclude, text))


async def _consequences(work: Work, renames: Sequence[Rename]) -> list[Suggestion]:
    signatures = await asyncio.to_thread(list, signatures_in(work))
    found = await asyncio.gather(
        follow_moves(work),
        *(follow_rename(work, each) for each in renames),
        *(follow_signature(work, each) for each in signatures),
    )
    return [*chain.from_iterable(found), *mend_new_uses(work, renames)]


def _undoes(suggestion: Suggestion, work: Work) -> bool:
    """Whether it brings back a line that the work replaced at that place."""
    difference = work.differences.get(suggestion.path)
    if difference is None:
        return False
    for edit, place in zip(suggestion.edits, suggestion.places, strict=True):
        start, end = difference.after.start(place.line - 1), difference.after.start(place.end_line)
        result = {line.strip() for line in edited(suggestion.text, [edit], start, end).splitlines()}
        result -= {line.strip() for line in suggestion.text[start:end].splitlines()}
        for hunk in difference.hunks:
            is_here = hunk.new.start <= place.end_line and place.line - 1 <= hunk.new.stop
            if is_here and result & {difference.before.content(n).strip() for n in hunk.old}:
                return True
    return False
