"""Token healing: a model is asked where one of its tokens would begin, and not where the cursor is.

After `retu` a model is lost, because it has only ever seen `return` whole. So the prompt ends
before the unfinished tokens, a grammar makes the model write them again, and that echo is dropped.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ai_lsp.models.base import Piece

# Each token that is taken back costs one step of generation.
_MOST_TOKENS = 3


@dataclass(frozen=True)
class Token:
    id: int
    content: bytes


def take_back(tokens: Sequence[Token], text: str) -> tuple[Sequence[Token], str]:
    """Splits the tokens of `text` into those that are final, and the text that may still merge."""
    encoded, typed = text.encode(), b""
    kept = len(tokens)
    while kept and (not typed or _may_merge(tokens[kept - 1], typed, len(tokens) - kept)):
        kept -= 1
        typed = tokens[kept].content + typed
    if not encoded.endswith(typed):  # The tokenizer has added or normalised something.
        return tokens, ""
    return tokens[:kept], typed.decode()


def grammar(typed: str) -> str:
    """Allows any text that begins with `typed`."""
    literal = "".join(f"\\U{ord(character):08X}" for character in typed)
    return f'root ::= "{literal}" .*'


class Echo:
    """Removes what the user has typed already from the start of the model's text."""

    def __init__(self, typed: str) -> None:
        self._due = typed

    def strip(self, text: str, choice: dict[str, Any] | None) -> Piece:
        """`choice` is the engine's account of the token and of its likeliest rivals."""
        due, self._due = self._due, self._due[len(text) :]
        return Piece(text[len(due) :], _logprob(choice, due.encode()) if choice else None)


def _may_merge(previous: Token, typed: bytes, taken: int) -> bool:
    if typed[0] & 0xC0 == 0x80:  # The boundary is inside a character.
        return True
    return taken < _MOST_TOKENS and _kind(previous.content[-1:]) == _kind(typed[:1])


def _kind(byte: bytes) -> tuple[bool, bool, bool, bool]:
    """Tokenizers cut between letters, digits, blanks and signs before they merge anything."""
    return byte.isalpha(), byte.isdigit(), byte.isspace(), byte.isascii()


def _logprob(choice: dict[str, Any], due: bytes) -> float:
    """Given what is typed: rivals that contradict it are no reason for doubt."""
    chosen = float(choice["logprob"])
    if not due:
        return chosen
    rivals = [
        rival["logprob"]
        for rival in choice["top_logprobs"]
        if rival["id"] != choice["id"] and _agrees(bytes(rival["bytes"]), due)
    ]
    return -math.log1p(sum(math.exp(min(rival - chosen, 100)) for rival in rivals))


def _agrees(token: bytes, due: bytes) -> bool:
    return bool(token) and (token.startswith(due) or due.startswith(token))
