"""What the rest of the file says about each token that a model weighs for the cursor's line.

A small model sees only a window, and most see nothing below the cursor. Each sign here makes a
token more or less probable than the model thought.
"""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import islice, takewhile

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.positions import indent_of
from ai_lsp.models.base import Piece
from ai_lsp.models.window import FRESH_PREFIX


class Sign(Enum):
    PRECEDENT = auto()  # Beyond the window, the same few words go on like this.
    UNKNOWN_WORD = auto()  # No word of the file begins so.
    ENDS_UNKNOWN_WORD = auto()
    WORD_OF_NEXT_LINE = auto()
    WORD_NEW_BELOW = auto()  # The next lines use it, and nothing above defines it.
    OPENS_FOR_BELOW = auto()  # The lines below close a bracket that this line must leave open.
    ENDS_OPEN = auto()
    ENDS_WITHOUT_OPENING = auto()
    ENDS_BEFORE_DEEPER = auto()
    FOLLOWS_SIBLING = auto()  # It makes the line more like one other line of the same block.
    REPEATS_SIBLING = auto()


# Log-odds, by logistic regression on the true tokens of packages that no figure comes from.
_WEIGHTS = {
    Sign.PRECEDENT: 1.3,
    Sign.UNKNOWN_WORD: -1.8,
    Sign.ENDS_UNKNOWN_WORD: -2.0,
    Sign.WORD_OF_NEXT_LINE: 0.5,
    Sign.WORD_NEW_BELOW: 0.5,
    Sign.OPENS_FOR_BELOW: 1.0,
    Sign.ENDS_OPEN: 4.0,
    Sign.ENDS_WITHOUT_OPENING: -2.5,
    Sign.ENDS_BEFORE_DEEPER: 1.2,
    Sign.FOLLOWS_SIBLING: -1.0,
    Sign.REPEATS_SIBLING: -3.0,
}

_REACH = 20_000
_NEAR_LINES = 12
_BLOCK_LINES = 150
_CONTEXT_LEXEMES = (1, 2, 3, 5, 8)
_MOST_PRECEDENTS = 40
_LONGEST_TOKEN = 24
_NEGLIGIBLE = 0.0005

_WORD = re.compile(r"\w+")
_LEXEME = re.compile(r"\w+|[^\w ]")
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Surroundings:
    def __init__(self, context: CompletionContext) -> None:
        above, below = context.above[-_REACH:], context.below[:_REACH]
        margin = indent_of(context.prefix)
        lines_above, lines_below = _filled(above)[::-1], _filled(below)
        self._recent = _flat(above[-FRESH_PREFIX:])
        self._unseen = _flat(above[:-FRESH_PREFIX]) + _flat(below)
        words_above = set(_WORD.findall(above))
        self._words = sorted(words_above.union(_WORD.findall(below)))
        self._next_words = sorted(_WORD.findall("".join(lines_below[:1])))
        self._new_words = sorted(
            set(_WORD.findall("\n".join(lines_below[:_NEAR_LINES]))) - words_above
        )
        self._siblings = {*_siblings(lines_above, margin), *_siblings(lines_below, margin)}
        # Closers after the cursor end the line, whatever the model writes.
        deeper = [] if context.suffix.strip() else _deeper(lines_below, margin)
        self._has_deeper = bool(deeper)
        closing = "".join(lines_below[len(deeper) : len(deeper) + 1]) if deeper else ""
        self._opener = _OPENERS.get(closing.lstrip()[:1]) if indent_of(closing) == margin else None

    def weigh(self, line: str, piece: Piece) -> Piece:
        """The piece that follows `line`, with its own and its rivals' probabilities corrected."""
        rivals = [rival for rival in piece.rivals if rival[1] > _NEGLIGIBLE]
        if piece.logprob is None or not rivals:
            return piece
        texts, shares = zip((piece.text, math.exp(piece.logprob)), *rivals, strict=True)
        odds = [
            share * math.exp(sum(_WEIGHTS[sign] * strength for sign, strength in signs.items()))
            for share, signs in zip(shares, self._signs(line, texts), strict=True)
        ]
        total = sum(odds) + max(0.0, 1 - sum(shares))
        others = sorted(zip(texts[1:], odds[1:], strict=True), key=lambda rival: -rival[1])
        return replace(
            piece,
            logprob=math.log(odds[0] / total),
            rivals=tuple((text, each / total) for text, each in others),
        )

    def _signs(self, line: str, tokens: Sequence[str]) -> list[dict[Sign, float]]:
        line = line.lstrip()
        tokens = [
            "".join((each if line else each.lstrip(" ")).partition("\n")[:2]) for each in tokens
        ]
        precedents = self._precedents(line, set(tokens))
        siblings = {each for each in self._siblings if line and each.startswith(line)}
        return [
            {Sign.PRECEDENT: precedents[token]}
            | dict.fromkeys(self._word_signs(line, token), 1.0)
            | dict.fromkeys(self._line_signs(line + token, siblings), 1.0)
            if token
            else {}
            for token in tokens
        ]

    def _precedents(self, line: str, tokens: set[str]) -> dict[str, float]:
        """Each token's share of what follows the last lexeme elsewhere, the last two, and so on."""
        text = (self._recent + line)[-10 * _LONGEST_TOKEN :]
        starts = [lexeme.start() for lexeme in _LEXEME.finditer(text)]
        shares = dict.fromkeys(tokens, 0.0)
        for count in takewhile(lambda count: count <= len(starts), _CONTEXT_LEXEMES):
            sequels = Counter(islice(self._sequels(text[starts[-count] :]), _MOST_PRECEDENTS))
            if not sequels:
                break
            for sequel, times in sequels.items():
                if token := max(filter(sequel.startswith, tokens), key=len, default=""):
                    shares[token] += times / (sequels.total() + 1)
        return shares

    def _sequels(self, text: str) -> Iterator[str]:
        start = 0
        while (start := self._unseen.find(text, start + 1)) > 0:
            if not _WORD.fullmatch(self._unseen, start - 1, start + 1):
                yield self._unseen[start + len(text) : start + len(text) + _LONGEST_TOKEN]

    def _word_signs(self, line: str, token: str) -> Iterator[Sign]:
        if word := _last_word(line + token):
            if not _has_beginning(self._words, word):
                yield Sign.UNKNOWN_WORD
            if _has_beginning(self._next_words, word):
                yield Sign.WORD_OF_NEXT_LINE
            if _has_beginning(self._new_words, word):
                yield Sign.WORD_NEW_BELOW
        ended = "" if _WORD.match(token) else _last_word(line)
        if ended and _first_from(self._words, ended) != ended:
            yield Sign.ENDS_UNKNOWN_WORD

    def _line_signs(self, line: str, siblings: set[str]) -> Iterator[Sign]:
        ends, opens = line.endswith("\n"), line.rstrip()[-1:] == self._opener
        if opens:
            yield Sign.ENDS_OPEN if ends else Sign.OPENS_FOR_BELOW
        elif ends and self._has_deeper:
            yield Sign.ENDS_WITHOUT_OPENING if self._opener else Sign.ENDS_BEFORE_DEEPER
        alike = sum(each.startswith(line) for each in siblings)
        if alike and (ends or alike < len(siblings)):
            yield Sign.REPEATS_SIBLING if ends else Sign.FOLLOWS_SIBLING


def _last_word(text: str) -> str:
    found = _WORD.match(text[: -4 * _LONGEST_TOKEN : -1])
    return found[0][::-1] if found else ""


def _first_from(words: list[str], word: str) -> str:
    place = bisect_left(words, word)
    return "".join(words[place : place + 1])


def _has_beginning(words: list[str], beginning: str) -> bool:
    return _first_from(words, beginning).startswith(beginning)


def _siblings(lines: list[str], margin: int) -> list[str]:
    block = takewhile(lambda line: indent_of(line) >= margin, lines[:_BLOCK_LINES])
    return [line.strip() + "\n" for line in block if indent_of(line) == margin]


def _deeper(lines: list[str], margin: int) -> list[str]:
    return list(takewhile(lambda line: indent_of(line) > margin, lines))


def _filled(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _flat(text: str) -> str:
    return "\n" + "".join(line.strip() + "\n" for line in _filled(text))
