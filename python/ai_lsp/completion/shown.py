"""The suggestions that were shown lately, so that typing through one keeps it on the screen.

Only texts are kept, never verdicts: whatever is recalled is checked again.
"""

import re
from collections import deque

from ai_lsp.completion.anchors import Anchor
from ai_lsp.completion.fitting import fit
from ai_lsp.completion.review import Cursor
from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.domain.intent import Extent

_REMEMBERED = 12


class Shown:
    def __init__(self) -> None:
        self._entries: deque[tuple[Anchor, Suggestion]] = deque(maxlen=_REMEMBERED)

    def remember(self, context: CompletionContext, suggestion: Suggestion) -> None:
        self._entries.appendleft((Anchor(context), suggestion))

    def recall(self, cursor: Cursor) -> Suggestion | None:
        """What the newest suggestion that agrees with the text has still to add."""
        context, now = cursor.context, Anchor(cursor.context)
        for anchor, suggestion in self._entries:
            rest = _rest(anchor, suggestion.text, now)
            if not rest.strip():
                continue
            if not suggestion.replaces and context.suffix == anchor.context.suffix:
                return Suggestion(rest)
            fitted = fit(context, rest, Extent.BLOCK, cursor.constraints)
            if isinstance(fitted, Suggestion):
                return fitted
        return None


def _rest(anchor: Anchor, text: str, now: Anchor) -> str:
    if (typed := anchor.typed(now)) is not None:
        return text[len(typed) :] if text.startswith(typed) else ""
    deleted = anchor.deleted(now) or ""
    # Whoever deletes the whole word wants another one.
    is_within_word = re.fullmatch(r"\w\w+", now.context.prefix[-1:] + deleted)
    return deleted + text if deleted and is_within_word else ""
