"""Asks the gate about a suggestion at the `$0` in a file."""

from ai_lsp.domain.completion import Suggestion
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.ghost import check_suggestion
from ai_lsp.languages.registry import language_id
from tests.support.cursors import context_at


async def verdict_on(checkers, name, source, said, replaces=0):
    path = checkers.root / name
    context = context_at(source, language_id(path), path)
    return await check_suggestion(checkers, context, Suggestion(said, replaces))


async def assert_passes(checkers, name, source, said):
    verdict = await verdict_on(checkers, name, source, said)
    assert verdict.status is Status.PASS, verdict.reason


async def assert_holds(checkers, name, source, said, naming):
    """A checker that fails gives HOLD too, but without findings."""
    verdict = await verdict_on(checkers, name, source, said)
    assert verdict.held, verdict.reason
    assert verdict.findings, verdict.reason
    assert naming in verdict.reasons[0]
