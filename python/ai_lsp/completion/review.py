"""Everything between a model's raw output and the user: fit it, then have the gate check it."""

from dataclasses import dataclass

from ai_lsp.agents.constraints import SuffixConstraintAgent
from ai_lsp.agents.intent import CursorWindowIntentAgent
from ai_lsp.checkers.pool import Checkers
from ai_lsp.completion.fitting import fit, shortened
from ai_lsp.completion.limits import refusal
from ai_lsp.domain.completion import CompletionContext, Judged, Silence, Suggestion
from ai_lsp.domain.constraints import SuffixConstraints
from ai_lsp.domain.intent import EditIntent, Extent
from ai_lsp.gate.ghost import check_suggestion


@dataclass(frozen=True)
class Cursor:
    """A place where a suggestion could help, with the agents' reports on it."""

    context: CompletionContext
    intent: EditIntent
    constraints: SuffixConstraints


def survey(context: CompletionContext, checkers: Checkers) -> Cursor | Silence:
    if refused := refusal(context, checkers.root, checkers.settings):
        return refused
    intent = CursorWindowIntentAgent().analyze(context)
    if intent.extent is Extent.NOTHING:
        return Silence(intent.reason)
    return Cursor(context, intent, SuffixConstraintAgent().analyze(context))


async def review(context: CompletionContext, raw: str, checkers: Checkers) -> Judged | Silence:
    """The fitting's and the gate's word on `raw`, had a model written it at this cursor.

    Nothing is mended here, so an invented name is a HOLD.
    """
    cursor = survey(context, checkers)
    return cursor if isinstance(cursor, Silence) else await review_at(cursor, raw, checkers)


async def review_at(
    cursor: Cursor, raw: str, checkers: Checkers, *, cut_short: bool = False
) -> Judged | Silence:
    fitted = fit(cursor.context, raw, cursor.intent.extent, cursor.constraints, cut_short=cut_short)
    return fitted if isinstance(fitted, Silence) else await check(cursor.context, fitted, checkers)


async def check(context: CompletionContext, suggestion: Suggestion, checkers: Checkers) -> Judged:
    """The suggestion if it passes, else its leading lines if they do, else its HOLD."""
    whole = Judged(suggestion, await check_suggestion(checkers, context, suggestion))
    return await passing_lines(context, whole, checkers)


async def passing_lines(context: CompletionContext, whole: Judged, checkers: Checkers) -> Judged:
    attempt = whole
    while attempt.verdict.held:
        faults = attempt.verdict.findings
        lines = shortened(context, attempt.suggestion, faults[0].place.start) if faults else None
        if lines is None or len(lines.text) >= len(attempt.suggestion.text):
            return whole
        attempt = Judged(lines, await check_suggestion(checkers, context, lines))
    return attempt
