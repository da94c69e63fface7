"""Asks the five sources in turn, the surest first. Each later one gets the errors that are left."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange, edited, overlays_of
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.gate.assess import WHOLE_PROJECTS, Scope
from ai_lsp.models.base import CompletionModel
from ai_lsp.next_edit.breakage import Breakage, find_breakage
from ai_lsp.next_edit.model import ask_model
from ai_lsp.next_edit.moves import follow_moves
from ai_lsp.next_edit.quick_fixes import quick_fixes
from ai_lsp.next_edit.renames import follow_rename, mend_new_uses, renames_in
from ai_lsp.next_edit.repeats import carry_repairs, repeat_changes
from ai_lsp.next_edit.signatures import follow_signature, signatures_in
from ai_lsp.next_edit.suggestion import Suggestion
from ai_lsp.next_edit.verifier import Verifier
from ai_lsp.next_edit.work import TokenDifference, Work, difference_of
from ai_lsp.system.privacy import why_private

_MAX_MODEL_REQUESTS = 5


@dataclass(frozen=True)
class Finder:
    checkers: Checkers
    model: CompletionModel | None = None
    is_dismissed: Callable[[Suggestion], bool] = lambda suggestion: False

    async def all_for(
        self, changes: Sequence[FileChange], scope: Scope = WHOLE_PROJECTS
    ) -> list[Suggestion]:
        """The suggestions in the order of their files and places."""
        breakage = await find_breakage(self.checkers, changes, scope)
        found = [each async for batch in self.suggest(breakage) for each in batch]
        return sorted(found, key=lambda each: (each.path, each.edits))

    async def suggest(
        self, breakage: Breakage, recent: Sequence[FileChange] | None = None
    ) -> AsyncIterator[list[Suggestion]]:
        """Yields suggestions as soon as they have passed.

        `recent` are the changes since the work was last whole. They show the rename of a function
        that the work itself wrote, which a comparison with the commit cannot.
        """
        unparsed = {each.place.path for each in breakage.findings if each.is_syntax}
        differences = breakage.differences
        if recent is not None:
            checked = {each.change.path for each in differences}
            differences = [difference_of(each) for each in recent if each.path in checked]
        old_texts, new_texts = overlays_of([each.change for each in differences])
        verifier = Verifier(self.checkers, breakage)
        background = breakage.scope.in_background
        async with (
            self.checkers.trial(new_texts, fresh=False, background=background) as new,
            self.checkers.trial(old_texts, fresh=False, background=background) as old,
        ):

            def work_of(own: Sequence[TokenDifference]) -> Work:
                parsed = [each for each in own if each.change.path not in unparsed]
                return Work(parsed, breakage.findings, old, new)

            work, whole = work_of(differences), work_of(breakage.differences)
            async for candidates in self._candidates(work, whole, breakage, verifier):
                wanted = (each for each in candidates if each.path not in unparsed)
                known = len(verifier.passed)
                if await verifier.admit(each for each in wanted if self._may_offer(each, whole)):
                    yield verifier.passed[known:]

    async def _candidates(
        self, work: Work, whole: Work, breakage: Breakage, verifier: Verifier
    ) -> AsyncIterator[Sequence[Suggestion]]:
        def left(findings: Sequence[Finding]) -> list[Finding]:
            return [each for each in findings if each not in verifier.mended]

        renames = await renames_in(work)
        consequences = await asyncio.gather(
            follow_moves(work),
            *(follow_rename(work, each) for each in renames),
            *(follow_signature(work, each) for each in signatures_in(work)),
        )
        yield [each for found in consequences for each in found] + [*mend_new_uses(work, renames)]
        yield await asyncio.to_thread(list, carry_repairs(work, left(breakage.errors)))
        explained = {(each.old_name, each.name) for each in renames}
        yield await asyncio.to_thread(repeat_changes, whole, explained)
        if any(each.is_syntax for each in breakage.findings):
            return  # The other errors may be its echoes.
        warnings = [each for each in breakage.findings if each.severity is Severity.WARNING]
        yield await quick_fixes(whole, left([*breakage.errors, *warnings]))
        for error in left(breakage.errors)[:_MAX_MODEL_REQUESTS]:
            place = error.place
            is_old_code = not whole.has_written(place.path, place.start, place.end)
            if self.model and is_old_code and left([error]) and not self._is_private(place.path):
                yield [await ask_model(self.model, whole, error, breakage.causes)]

    def _may_offer(self, suggestion: Suggestion, work: Work) -> bool:
        if not suggestion.edits or self._is_private(suggestion.path, suggestion.text):
            return False
        return not (_undoes(suggestion, work) or self.is_dismissed(suggestion))

    def _is_private(self, path: Path, text: str = "") -> bool:
        return bool(why_private(path, self.checkers.root, self.checkers.settings.exclude, text))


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
