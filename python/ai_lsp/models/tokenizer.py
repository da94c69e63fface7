"""The engine's tokenizer, asked only about the end of a text that it has seen before."""

from collections import deque
from collections.abc import Sequence

from ai_lsp.models.engine import Engine
from ai_lsp.models.healing import Token

# A prompt has up to three texts.
_REMEMBERED = 4
_MOST_STEPS_BACK = 200


class Tokenizer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._recent: deque[tuple[bytes, Sequence[Token]]] = deque(maxlen=_REMEMBERED)

    async def tokens(self, text: str, deadline: float) -> Sequence[Token]:
        encoded = text.encode()
        tokens = next((tokens for known, tokens in self._recent if known == encoded), None)
        if tokens is None:
            heads = (_lasting_head(known, tokens, encoded) for known, tokens in self._recent)
            length, head = max(heads, key=lambda each: each[0], default=(0, ()))
            tokens = [*head, *await self._ask(encoded[length:], deadline)]
            # Some tokenizers put a blank before every text.
            if head and _spelling(tokens) != encoded:
                tokens = await self._ask(encoded, deadline)
        if (encoded, tokens) in self._recent:
            self._recent.remove((encoded, tokens))
        self._recent.append((encoded, tokens))
        return tokens

    async def _ask(self, text: bytes, deadline: float) -> list[Token]:
        body = {"content": text.decode(), "parse_special": False, "with_pieces": True}
        reply = await self._engine.post("/tokenize", body, deadline)
        return [Token(token["id"], _bytes(token["piece"])) for token in reply["tokens"]]


def _lasting_head(
    known: bytes, tokens: Sequence[Token], text: bytes
) -> tuple[int, Sequence[Token]]:
    """The tokens that `text` begins with too, and their length.

    They end between a letter and a blank, where no tokenizer merges.
    """
    if _spelling(tokens) == known:
        end = len(known)
        for count in range(len(tokens) - 1, max(0, len(tokens) - _MOST_STEPS_BACK), -1):
            end -= len(tokens[count].content)
            is_gap = known[end - 1 : end].isalpha() and known[end : end + 1].isspace()
            if is_gap and text.startswith(known[: end + 1]):
                return end, tokens[:count]
    return 0, ()


def _spelling(tokens: Sequence[Token]) -> bytes:
    return b"".join(token.content for token in tokens)


def _bytes(piece: str | list[int]) -> bytes:
    """A token that holds part of a character comes as a list of bytes."""
    return piece.encode() if isinstance(piece, str) else bytes(piece)
