"""A suggestion or a silence as JSON."""

from ai_lsp.domain.completion import Judged, Silence, Suggestion


def shown(outcome: Judged | Silence) -> Suggestion | None:
    """What the editor would draw."""
    return None if isinstance(outcome, Silence) or outcome.verdict.held else outcome.suggestion


def verdict_fields(outcome: Judged | Silence) -> dict[str, str | None]:
    """Where there was nothing to judge, there is a reason but no verdict."""
    if isinstance(outcome, Silence):
        return {"verdict": None, "reason": outcome.reason}
    return {"verdict": outcome.verdict.status, "reason": outcome.verdict.reason}
