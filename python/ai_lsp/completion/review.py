"""Everything between a model's raw output and the user: fit it, then have the gate check it."""

from dataclasses import dataclass

from ai_lsp.agents.constraints import SuffixConstraintAgent
from ai_lsp.agents.intent import CursorWindowIntentAgent
from ai_lsp.checkers import Checkers
from ai_lsp.completion.fitting import fit, shortened
from ai_lsp.completion.limits import refusal
from ai_lsp.domain.completion import CompletionContext, Judged, Silence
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
    if isinstance(cursor, Silence):
        return cursor
    fitted = fit(context, raw, cursor.intent.extent, cursor.constraints)
    if isinstance(fitted, Silence):
        return fitted
    whole = Judged(fitted, await check_suggestion(checkers, context, fitted))
    return await passing_lines(context, whole, checkers)


async def passing_lines(context: CompletionContext, whole: Judged, checkers: Checkers) -> Judged:
    """The suggestion if it passed, else its leading lines if they do, else its HOLD."""
    attempt = whole
    while attempt.verdict.held:
        faults = attempt.verdict.findings
        lines = shortened(context, attempt.suggestion, faults[0].place.start) if faults else None
        if lines is None or len(lines.text) >= len(attempt.suggestion.text):
            return whole
        attempt = Judged(lines, await check_suggestion(checkers, context, lines))
    return attempt
