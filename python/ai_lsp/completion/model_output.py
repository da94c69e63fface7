"""The text that a model wrote, and how probable each stretch of it is.

A stretch may begin and end inside a token, because the user types by characters.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ai_lsp.completion.cursor import Cursor
from ai_lsp.completion.fitting import has_enough
from ai_lsp.models.base import Piece

Pieces = tuple[Piece, ...]

# One wrong line spoils a block, so the lines after the first must be this probable together.
_MIN_BLOCK_PROBABILITY = 0.6
# A comment repeats a note if it begins with so many of the note's characters.
_NOTE_PREFIX_LENGTH = 16


@dataclass(frozen=True)
class ModelOutput:
    """The model's text from one cursor on. It is `cut_short` if it ran into the token limit."""

    pieces: Pieces = ()
    cut_short: bool = False

    @property
    def text(self) -> str:
        return text_of(self.pieces)

    @property
    def first_line(self) -> Pieces:
        """The first line that has code, with its line end and any blank lines before it."""
        text = self.text
        end = text.find("\n", len(text) - len(text.lstrip()))
        return head(self.pieces, end + 1) if end >= 0 else self.pieces

    def probable_lines(self) -> "ModelOutput":
        """Cuts a block before the line that makes it improbable. The first line always stays."""
        text = self.text
        start = end = len(text_of(self.first_line))
        while end < len(text):
            line_end = text.find("\n", end)
            next_end = line_end + 1 if line_end >= 0 else len(text)
            chance = probability(tail(head(self.pieces, next_end), start))
            if chance is not None and chance < _MIN_BLOCK_PROBABILITY:
                return ModelOutput(head(self.pieces, end))
            end = next_end
        return self

    def without_echo_of(self, notes: tuple[str, ...]) -> "ModelOutput":
        """Cuts the text at the first comment that repeats one of the prompt's notes."""
        if not notes:
            return self
        prefixes = "|".join(re.escape(note[:_NOTE_PREFIX_LENGTH]) for note in notes)
        echo = re.search(rf"(#|//)\s*({prefixes})", self.text)
        return ModelOutput(head(self.pieces, echo.start())) if echo else self

    def is_enough(self, cursor: Cursor, *, only_probable_lines: bool) -> bool:
        """Whether the model can be stopped, because nothing that it adds would be shown."""
        if has_enough(cursor.context, self.text, cursor.intent.extent):
            return True
        return only_probable_lines and self.probable_lines() is not self


def text_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def probability(pieces: Sequence[Piece]) -> float | None:
    """The probability of the whole text, or None if the model does not tell."""
    logprobs = [piece.logprob for piece in pieces if piece.text]
    known = [logprob for logprob in logprobs if logprob is not None]
    return math.exp(sum(known)) if len(known) == len(logprobs) else None


def head(pieces: Sequence[Piece], length: int) -> Pieces:
    """The first characters. Alternatives that begin with the same ones add to their probability."""
    kept = []
    for piece in pieces:
        if length <= 0:
            break
        kept.append(piece if len(piece.text) <= length else _piece_head(piece, length))
        length -= len(piece.text)
    return tuple(kept)


def tail(pieces: Sequence[Piece], typed: int) -> Pieces:
    """What is left once the first characters are typed, and are therefore certain."""
    for index, piece in enumerate(pieces):
        if typed < len(piece.text):
            first = _piece_tail(piece, typed) if typed else piece
            return (first, *pieces[index + 1 :])
        typed -= len(piece.text)
    return ()


def forks(pieces: Sequence[Piece]) -> Iterator[Pieces]:
    """Each beginning that follows the model's text and then takes one alternative token."""
    for index, piece in enumerate(pieces):
        for text, share in piece.alternatives:
            # Token healing would lead from a shorter token straight back to the same one.
            leads_back = piece.text.startswith(text)
            is_partial_character = "\ufffd" in text
            if share > 0 and not leads_back and not is_partial_character:
                yield (*pieces[:index], Piece(text, math.log(share)))


def _piece_head(piece: Piece, length: int) -> Piece:
    kept = piece.text[:length]
    if piece.logprob is None:
        return Piece(kept)
    others = tuple((text, share) for text, share in piece.alternatives if not text.startswith(kept))
    total = math.exp(piece.logprob) + _share_beginning_with(kept, piece)
    return Piece(kept, math.log(total), alternatives=others)


def _piece_tail(piece: Piece, length: int) -> Piece:
    typed, rest = piece.text[:length], piece.text[length:]
    if piece.logprob is None:
        return Piece(rest)
    total = math.exp(piece.logprob) + _share_beginning_with(typed, piece)
    others = tuple(
        (text[length:], share / total)
        for text, share in piece.alternatives
        if text.startswith(typed)
    )
    return Piece(rest, piece.logprob - math.log(total), alternatives=others)


def _share_beginning_with(prefix: str, piece: Piece) -> float:
    return sum(share for text, share in piece.alternatives if text.startswith(prefix))
