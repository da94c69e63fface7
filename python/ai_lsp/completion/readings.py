"""What a model is asked beyond the cursor, and what it wrote."""

import re
from dataclasses import dataclass

from ai_lsp.completion.fitting import has_enough
from ai_lsp.completion.likelihood import Pieces, head, probability, tail, text_of
from ai_lsp.completion.review import Cursor

# One wrong line spoils a block, so the lines after the first must be this probable together.
_FURTHER_LINES = 0.6
_NOTE_BEGINNING = 16


@dataclass(frozen=True)
class Steering:
    """How a request differs from the plain one. The answer begins with `lead`."""

    lead: Pieces = ()
    notes: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    temperature: float = 0.0


@dataclass(frozen=True)
class Reading:
    """The model's text from one cursor on."""

    pieces: Pieces
    cut_short: bool = False

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    @property
    def first_line(self) -> Pieces:
        """With its line end, and any blank lines before it."""
        text = self.text
        end = text.find("\n", len(text) - len(text.lstrip()))
        return head(self.pieces, end + 1) if end >= 0 else self.pieces

    def probable_lines(self) -> "Reading":
        text = self.text
        end = start = len(text_of(self.first_line))
        while end < len(text):
            longer = text.find("\n", end) + 1 or len(text)
            chance = probability(tail(head(self.pieces, longer), start))
            if chance is not None and chance < _FURTHER_LINES:
                return Reading(head(self.pieces, end))
            end = longer
        return self

    def without(self, notes: tuple[str, ...]) -> "Reading":
        """Up to the first comment that repeats one of the notes which the model was given."""
        beginnings = "|".join(re.escape(note[:_NOTE_BEGINNING]) for note in notes)
        echo = re.search(rf"(#|//)\s*({beginnings})", self.text) if notes else None
        return Reading(head(self.pieces, echo.start())) if echo else self

    def is_enough(self, cursor: Cursor, *, is_brief: bool) -> bool:
        if has_enough(cursor.context, self.text, cursor.intent.extent):
            return True
        return is_brief and self.probable_lines() is not self
