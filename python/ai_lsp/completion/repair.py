"""Finds the real name behind one that a model made up.

A match is clear only if the two differ as a typo does. Names that are one letter apart by
substitution, as `get_x` and `set_x` are, mean different things and never match.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ai_lsp.checkers import Checkers
from ai_lsp.domain.completion import CompletionContext, Judged, Suggestion
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Kind
from ai_lsp.domain.slips import folded, is_typo

_MAX_PRECEDING_LENGTH = 200


@dataclass(frozen=True)
class UnknownName:
    """A name in a suggestion that the checker does not know.

    `word` comes after `preceding`, and ends at `end` of the suggestion's text. The user has
    `typed` its beginning.
    """

    word: str
    typed: str
    end: int
    preceding: str

    @classmethod
    def in_hold(cls, context: CompletionContext, held: Judged) -> Self | None:
        """The name that the first fault is about, if the suggestion wrote its end."""
        fault = next(iter(held.verdict.findings), None)
        if fault is None or fault.kind in (Kind.SYNTAX, Kind.MISMATCH):
            return None
        end = fault.place.end - context.offset
        if not 0 < end <= len(held.suggestion.text):
            return None
        written = (context.prefix + held.suggestion.text[:end])[-_MAX_PRECEDING_LENGTH:]
        found = re.search(r"[^\W\d]\w*\Z", written)
        if not found or found[0] != (fault.name or fault.place.text):
            return None
        return cls(found[0], found[0][:-end], end, written[: found.start()])

    @property
    def start(self) -> int:
        return self.end - len(self.word) + len(self.typed)

    @property
    def is_member(self) -> bool:
        return self.preceding.endswith(".") and not self.preceding.endswith("...")

    def replaced(self, suggestion: Suggestion, name: str) -> Suggestion:
        """The suggestion with `name` in place of the unknown one."""
        text = suggestion.text
        return Suggestion(
            text[: self.start] + name[len(self.typed) :] + text[self.end :], suggestion.replaces
        )

    async def real_names(
        self, context: CompletionContext, suggestion: Suggestion, checkers: Checkers
    ) -> list[str]:
        """What the checker offers in its place, as far as that agrees with what is typed."""
        assert context.path
        text = self.replaced(suggestion, self.typed).applied_to(context)
        try:
            async with checkers.trial({context.path: text}, urgent=True) as trial:
                names = await trial.members(context.path, context.offset + self.start)
        except CheckerError:
            return []
        names = [name for name in names if name.isidentifier() and name.startswith(self.typed)]
        # A name that exists is at fault for another reason.
        return [] if self.word in names else names

    def clear_match(self, names: Sequence[str]) -> str | None:
        """The one real name that differs only in case or underscores, else only by a typo."""
        word = self.word
        is_own_member = re.search(r"\b(self|this|cls)\.\Z", self.preceding)
        if not is_own_member:
            names = [name for name in names if name.startswith("_") == word.startswith("_")]
        # Outside a type's members, `user` and `User` are a value and its class.
        if not self.is_member:
            names = [name for name in names if name[0] == word[0]]
        matches = [name for name in names if folded(name) == folded(word)]
        if not matches:
            matches = [name for name in names if is_typo(folded(word), folded(name))]
        return matches[0] if len(matches) == 1 else None
