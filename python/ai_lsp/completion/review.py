"""Has the gate check a suggestion, and saves what it can of one that is held.

A live suggestion may be repaired or get an import. A recorded one is only shortened, so that an
invented name in it is a HOLD.
"""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ai_lsp.checkers import Checkers
from ai_lsp.completion.cursor import analyze_cursor
from ai_lsp.completion.fitting import fit, shortened
from ai_lsp.completion.imports import MissingImport, only_import, place_import
from ai_lsp.completion.repair import UnknownName
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.positions import line_ending
from ai_lsp.domain.progress import Progress, no_progress
from ai_lsp.gate.ghost import check_suggestion
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import extension_of
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing

_MAX_REPAIRS = 2


@dataclass(frozen=True)
class Checked:
    """A suggestion's verdict, and the import that it needs. A HOLD is never that of a repair."""

    judged: Judged
    missing_import: MissingImport | None = None


@dataclass(frozen=True)
class SuggestionChecker:
    """Checks live suggestions. It adds imports only if the editor `may_import`."""

    checkers: Checkers
    index: WorkspaceIndex | None
    may_import: bool

    async def check(self, context: CompletionContext, suggestion: Suggestion) -> Checked:
        """The suggestion if it passes, else a repair or leading lines that do, else its HOLD."""
        judged = await _judge(context, suggestion, self.checkers)
        if not judged.verdict.held:
            return Checked(judged)
        if repaired := await self._repair(context, judged):
            return repaired
        return Checked(await _passing_lines(context, judged, self.checkers))

    async def recheck(
        self, context: CompletionContext, rest: Suggestion, missing: MissingImport | None
    ) -> Checked:
        """The same for the rest of a suggestion, which keeps the import that the whole needed."""
        if missing:
            judged = await _judge(_with_import(context, missing), rest, self.checkers)
            if not judged.verdict.held:
                return Checked(_noting(judged, [_announcement(missing)]), missing)
        return await self.check(context, rest)

    async def _repair(self, context: CompletionContext, judged: Judged) -> Checked | None:
        """Imports or respells unknown names, one at a time, until the suggestion passes."""
        changes, missing = [], None
        for _ in range(_MAX_REPAIRS):
            suggestion = judged.suggestion
            name = UnknownName.in_hold(context, judged)
            if name is None:
                return None
            if not missing and (missing := await self._import_for(name, context, suggestion)):
                context = _with_import(context, missing)
                changes.append(_announcement(missing))
            else:
                match = name.clear_match(await name.real_names(context, suggestion, self.checkers))
                if match is None:
                    return None
                suggestion = name.replaced(suggestion, match)
                changes.append(f"`{name.word}` was mended to `{match}`.")
            judged = await _judge(context, suggestion, self.checkers)
            if not judged.verdict.held and suggestion.text.strip():
                return Checked(_noting(judged, changes), missing)
        return None

    async def _import_for(
        self, name: UnknownName, context: CompletionContext, suggestion: Suggestion
    ) -> MissingImport | None:
        """The import of a name, if there is only one and it passes itself."""
        path, language = context.path, context.language
        if not self.may_import or name.is_member or path is None:
            return None
        missing = only_import(name.word, suggestion.text[name.end :], path, language, self.index)
        if missing is None:
            return None
        offset, text = place_import(missing.statement, context.above, language, path)
        accepted = suggestion.applied_to(context)
        at_import = CompletionContext.between(accepted[:offset], accepted[offset:], language, path)
        judged = await _judge(at_import, Suggestion(text), self.checkers)
        return None if judged.verdict.held else missing


def _with_import(context: CompletionContext, missing: MissingImport) -> CompletionContext:
    assert context.path
    above = context.above
    offset, text = place_import(missing.statement, above, context.language, context.path)
    return replace(context, above=above[:offset] + text + above[offset:])


def _announcement(missing: MissingImport) -> str:
    return f"Accepting it adds `{missing.statement}`."


def _noting(judged: Judged, changes: list[str]) -> Judged:
    verdict = replace(judged.verdict, reasons=(*judged.verdict.reasons, *changes))
    return Judged(judged.suggestion, verdict)


@dataclass(frozen=True)
class Recording:
    """What a `model` once wrote between `before` and `after`. It lacks the right answer."""

    id: object
    language: str
    before: str
    after: str
    model: str

    def accepting(self, suggestion: Suggestion) -> str:
        """The file after the suggestion is accepted, with the file's own line ends."""
        text = suggestion.text.replace("\n", line_ending(self.before + self.after))
        return self.before + text + self.after[suggestion.replaces :]


async def replay(
    recordings: Iterable[Recording], settings: Settings, progress: Progress = no_progress
) -> AsyncIterator[tuple[Recording, Judged | Silence]]:
    """Reviews each recording as the only file of an empty project."""
    with TemporaryDirectory(prefix="ai-lsp-replay-") as folder:
        root = Path(folder).resolve()
        async with closing(Checkers(root, settings, progress=progress)) as checkers:
            for row in recordings:
                path = root / f"case{extension_of(row.language)}"
                context = CompletionContext.between(row.before, row.after, row.language, path)
                yield row, await review(context, row.model, checkers)


async def review(context: CompletionContext, raw: str, checkers: Checkers) -> Judged | Silence:
    """Fits and checks `raw`, as if a model had written it at this cursor. Nothing is repaired."""
    cursor = analyze_cursor(context, checkers.root, checkers.settings)
    if isinstance(cursor, Silence):
        return cursor
    fitted = fit(context, raw, cursor.intent.extent, cursor.constraints)
    if isinstance(fitted, Silence):
        return fitted
    return await _passing_lines(context, await _judge(context, fitted, checkers), checkers)


async def _passing_lines(context: CompletionContext, whole: Judged, checkers: Checkers) -> Judged:
    """The suggestion if it passed, else its leading lines if they do, else its HOLD."""
    attempt = whole
    while attempt.verdict.held:
        if not attempt.verdict.findings:
            return whole
        lines = shortened(context, attempt.suggestion, attempt.verdict.findings[0].place.start)
        if lines is None or len(lines.text) >= len(attempt.suggestion.text):
            return whole
        attempt = await _judge(context, lines, checkers)
    return attempt


async def _judge(context: CompletionContext, suggestion: Suggestion, checkers: Checkers) -> Judged:
    return Judged(suggestion, await check_suggestion(checkers, context, suggestion))
