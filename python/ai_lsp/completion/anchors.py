"""Recognising an earlier cursor in a later one."""

from dataclasses import dataclass
from functools import cached_property

from ai_lsp.domain.completion import CompletionContext

# The editor adds these by itself, and the user types over them.
_AUTO_CLOSED = str.maketrans("", "", ")]}\"'`")


@dataclass(frozen=True)
class Anchor:
    context: CompletionContext

    def typed(self, now: "Anchor") -> str | None:
        """What was typed here to get to `now`, or None if anything else has changed."""
        if self._surroundings == now._surroundings and now._before.startswith(self._before):
            return now._before[len(self._before) :]
        return None

    def deleted(self, now: "Anchor") -> str | None:
        return now.typed(self)

    def is_backspaced_to(self, now: "Anchor") -> bool:
        """Deleting a whole word or a selection is no backspacing: new text will follow."""
        deleted = self.deleted(now) or ""
        return len(deleted) == 1 or deleted.isspace()

    @cached_property
    def _before(self) -> str:
        return self.context.before

    @cached_property
    def _surroundings(self) -> object:
        context = self.context
        return context.path, context.language, context.suffix.translate(_AUTO_CLOSED), context.below
