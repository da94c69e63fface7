"""The check of a live suggestion. What can be mended is mended, and then checked again."""

from dataclasses import dataclass, replace

from ai_lsp.checkers import Checkers
from ai_lsp.completion.imports import import_line, only_import
from ai_lsp.completion.repair import UnknownName
from ai_lsp.completion.review import passing_lines
from ai_lsp.domain.completion import CompletionContext, Judged, Suggestion
from ai_lsp.domain.positions import Lines
from ai_lsp.gate.ghost import check_suggestion
from ai_lsp.index.workspace import WorkspaceIndex

_MOST_REPAIRS = 2


@dataclass(frozen=True)
class Examined:
    """A HOLD is always that of the suggestion as it came, and not of a failed repair."""

    judged: Judged
    missing_import: str = ""


@dataclass(frozen=True)
class Examiner:
    checkers: Checkers
    index: WorkspaceIndex | None
    may_repair: bool
    may_import: bool

    async def examine(self, context: CompletionContext, suggestion: Suggestion) -> Examined:
        judged = await self._check(context, suggestion)
        if not judged.verdict.held:
            return Examined(judged)
        if self.may_repair and (mended := await self._mended(context, judged)):
            return mended
        return Examined(await passing_lines(context, judged, self.checkers))

    async def _mended(self, context: CompletionContext, judged: Judged) -> Examined | None:
        changes, statement = [], ""
        for _ in range(_MOST_REPAIRS):
            suggestion = judged.suggestion
            if not (name := UnknownName.in_hold(context, judged)):
                return None
            if not statement and (found := await self._import_for(name, context, suggestion)):
                statement, context = found
                changes.append(f"Accepting it adds `{statement}`.")
            elif match := name.clear_match(
                await name.real_names(context, suggestion, self.checkers)
            ):
                suggestion = name.replaced(suggestion, match)
                changes.append(f"`{name.word}` was mended to `{match}`.")
            else:
                return None
            judged = await self._check(context, suggestion)
            if not judged.verdict.held and suggestion.text.strip():
                verdict = replace(judged.verdict, reasons=(*judged.verdict.reasons, *changes))
                return Examined(Judged(suggestion, verdict), statement)
        return None

    async def _import_for(
        self, name: UnknownName, context: CompletionContext, suggestion: Suggestion
    ) -> tuple[str, CompletionContext] | None:
        """The statement, if it is sound itself, and the context that has it."""
        path, language = context.path, context.language
        if not self.may_import or name.is_member or path is None:
            return None
        statement = only_import(name.word, suggestion.text[name.end :], path, language, self.index)
        if not statement:
            return None
        place = Lines(context.above).start(import_line(context.above, language))
        top, rest = context.above[:place], context.above[place:]
        below = f"\n{rest}{context.prefix}{suggestion.text}{context.after[suggestion.replaces :]}"
        there = CompletionContext.between(top, below, language, path)
        if (await self._check(there, Suggestion(statement))).verdict.held:
            return None
        return statement, replace(context, above=f"{top}{statement}\n{rest}")

    async def _check(self, context: CompletionContext, suggestion: Suggestion) -> Judged:
        return Judged(suggestion, await check_suggestion(self.checkers, context, suggestion))
