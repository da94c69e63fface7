"""Token healing: a model is asked where one of its tokens would begin, and not where the cursor is.

After `retu` a model is lost, because it has only ever seen `return` whole. So the prompt ends
before the unfinished tokens, a grammar makes the model write them again, and that echo is dropped.
"""

import math
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ai_lsp.models.base import Piece

# Each token that is taken back costs one step of generation.
_MOST_TOKENS = 4
_WORD = re.compile(r"\w", re.ASCII)


@dataclass(frozen=True)
class Token:
    id: int
    content: bytes


def take_back(
    tokens: Sequence[Token], text: str, *, joins_signs: bool = False
) -> tuple[Sequence[Token], str]:
    """Splits the tokens of `text` into those that are final, and the text that may still merge.

    A tokenizer that `joins_signs` has tokens such as `.errors` and `[str`, as Qwen's does.
    """
    encoded, typed = text.encode(), b""
    kept = len(tokens)
    while kept and (not typed or _may_merge(tokens[kept - 1], typed, len(tokens) - kept)):
        kept -= 1
        typed = tokens[kept].content + typed
    if joins_signs and kept and _kind(typed[:1]) == "letter" and _is_sign(tokens[kept - 1]):
        kept -= 1
        typed = tokens[kept].content + typed
    if not encoded.endswith(typed):  # The tokenizer has added or normalised something.
        return tokens, ""
    return tokens[:kept], typed.decode()


def grammar(typed: str, choices: Sequence[str] = ()) -> str:
    """Allows any text that begins with `typed`, and then ends a word with one of the choices."""
    word = f"({' | '.join(map(_literal, choices))}) [^a-zA-Z0-9_] " if choices else ""
    return f"root ::= {_literal(typed)} {word}.*" if typed or choices else ""


class Echo:
    """Removes what the user has typed already from the start of the model's text.

    Probabilities are given the grammar: alternatives that it forbids are no reason for doubt.
    """

    def __init__(self, typed: str, choices: Sequence[str] = ()) -> None:
        self._typed, self._written = typed, ""
        self._words = [typed + choice for choice in choices]

    def strip(self, text: str, choice: dict[str, Any] | None) -> Piece:
        """The token without the echo. `choice` has its probability and its alternatives."""
        due = len(self._typed[len(self._written) :])
        piece = Piece(text[due:])
        if choice:
            alternatives = [
                (other["token"][due:], math.exp(other["logprob"]))
                for other in choice["top_logprobs"]
                if other["id"] != choice["id"] and self._allows(self._written + other["token"])
            ]
            own = max(math.exp(choice["logprob"]), sys.float_info.min)
            is_free = not due and not any(word.startswith(self._written) for word in self._words)
            total = 1.0 if is_free else own + sum(weight for _, weight in alternatives)
            shares = tuple((token, weight / total) for token, weight in alternatives)
            piece = Piece(piece.text, math.log(own / total), alternatives=shares)
        self._written += text
        return piece

    def _allows(self, text: str) -> bool:
        if not self._words:
            return text.startswith(self._typed) or self._typed.startswith(text)
        return any(
            word.startswith(text) or (text.startswith(word) and not _WORD.match(text, len(word)))
            for word in self._words
        )


def _literal(text: str) -> str:
    return '"{}"'.format("".join(f"\\U{ord(character):08X}" for character in text))


def _may_merge(previous: Token, typed: bytes, taken: int) -> bool:
    if typed[0] & 0xC0 == 0x80:  # The boundary is inside a character.
        return True
    return taken < _MOST_TOKENS and _kind(previous.content[-1:]) == _kind(typed[:1])


def _is_sign(token: Token) -> bool:
    """Whether it is one character that may begin a word's token, which a tab can too."""
    is_single = len(token.content) == 1 and token.content != b"\n"
    return is_single and _kind(token.content) in ("sign", "blank")


def _kind(byte: bytes) -> str:
    """The class of a byte. Tokenizers cut between these classes before they merge anything."""
    if byte.isalpha() or not byte.isascii():
        return "letter"
    if byte.isdigit():
        return "digit"
    return "blank" if byte.isspace() else "sign"
