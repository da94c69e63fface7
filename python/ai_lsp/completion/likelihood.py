"""How probable a stretch of a model's text is. Its ends need not be the ends of tokens."""

import math
from collections.abc import Iterator, Sequence

from ai_lsp.models.base import Piece

Pieces = tuple[Piece, ...]


def text_of(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def probability(pieces: Sequence[Piece]) -> float | None:
    """None if the model does not tell."""
    logprobs = [piece.logprob for piece in pieces if piece.text]
    known = [logprob for logprob in logprobs if logprob is not None]
    return math.exp(sum(known)) if len(known) == len(logprobs) else None


def head(pieces: Sequence[Piece], length: int) -> Pieces:
    """The first characters. Rivals that begin with the same ones add to their probability."""
    kept = []
    for piece in pieces:
        if length <= 0:
            break
        kept.append(piece if len(piece.text) <= length else _beginning(piece, length))
        length -= len(piece.text)
    return tuple(kept)


def tail(pieces: Sequence[Piece], typed: int) -> Pieces:
    """What is left once the first characters are typed, and are therefore certain."""
    for index, piece in enumerate(pieces):
        if typed < len(piece.text):
            return (_ending(piece, typed) if typed else piece, *pieces[index + 1 :])
        typed -= len(piece.text)
    return ()


def forks(pieces: Sequence[Piece]) -> Iterator[Pieces]:
    """Each beginning that leaves the model's text for one of its rivals."""
    for index, piece in enumerate(pieces):
        for rival, share in piece.rivals:
            # Token healing would lead from a shorter rival straight back to the same token.
            if share and not piece.text.startswith(rival) and "\ufffd" not in rival:
                yield (*pieces[:index], Piece(rival, math.log(share)))


def _beginning(piece: Piece, length: int) -> Piece:
    text = piece.text[:length]
    if piece.logprob is None:
        return Piece(text)
    others = tuple(rival for rival in piece.rivals if not rival[0].startswith(text))
    return Piece(text, math.log(_mass(piece, piece.logprob, text)), rivals=others)


def _ending(piece: Piece, length: int) -> Piece:
    typed, text = piece.text[:length], piece.text[length:]
    if piece.logprob is None:
        return Piece(text)
    mass = _mass(piece, piece.logprob, typed)
    rivals = tuple(
        (rival[length:], share / mass) for rival, share in piece.rivals if rival.startswith(typed)
    )
    return Piece(text, piece.logprob - math.log(mass), rivals=rivals)


def _mass(piece: Piece, logprob: float, beginning: str) -> float:
    rivals = sum(share for rival, share in piece.rivals if rival.startswith(beginning))
    return math.exp(logprob) + rivals
