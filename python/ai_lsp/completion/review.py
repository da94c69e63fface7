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
from ai_lsp.completion.imports import import_line, only_import
from ai_lsp.completion.repair import UnknownName
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.positions import Lines, line_ending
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
    missing_import: str = ""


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

    async def _repair(self, context: CompletionContext, judged: Judged) -> Checked | None:
        """Imports or respells unknown names, one at a time, until the suggestion passes."""
        changes, statement = [], ""
        for _ in range(_MAX_REPAIRS):
            suggestion = judged.suggestion
            name = UnknownName.in_hold(context, judged)
            if name is None:
                return None
            if not statement and (found := await self._import_for(name, context, suggestion)):
                statement, context = found
                changes.append(f"Accepting it adds `{statement}`.")
            else:
                match = name.clear_match(await name.real_names(context, suggestion, self.checkers))
                if match is None:
                    return None
                suggestion = name.replaced(suggestion, match)
                changes.append(f"`{name.word}` was mended to `{match}`.")
            judged = await _judge(context, suggestion, self.checkers)
            if not judged.verdict.held and suggestion.text.strip():
                verdict = replace(judged.verdict, reasons=(*judged.verdict.reasons, *changes))
                return Checked(Judged(suggestion, verdict), statement)
        return None

    async def _import_for(
        self, name: UnknownName, context: CompletionContext, suggestion: Suggestion
    ) -> tuple[str, CompletionContext] | None:
        """The statement that imports a name, if it passes itself, and the context that has it."""
        path, language = context.path, context.language
        if not self.may_import or name.is_member or path is None:
            return None
        statement = only_import(name.word, suggestion.text[name.end :], path, language, self.index)
        if not statement:
            return None
        place = Lines(context.above).start(import_line(context.above, language))
        top, rest = context.above[:place], context.above[place:]
        below = "\n" + suggestion.applied_to(context)[place:]
        at_import = CompletionContext.between(top, below, language, path)
        if (await _judge(at_import, Suggestion(statement), self.checkers)).verdict.held:
            return None
        return statement, replace(context, above=f"{top}{statement}\n{rest}")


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
