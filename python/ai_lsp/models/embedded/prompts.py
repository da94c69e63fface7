"""Builds prompts as tokens, with the engine's own tokenizer.

Only a template's markers become special tokens; the same characters in a file stay text. In an
infill prompt, what the user has just typed goes after the last marker, as the beginning of the
answer. So a keystroke changes only the prompt's end, and the suffix is not read again.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from ai_lsp.models import healing
from ai_lsp.models.embedded.engine import Engine
from ai_lsp.models.healing import Token
from ai_lsp.models.templates import TEMPLATES, Template
from ai_lsp.models.window import Window

# An overlong prefix loses its beginning in steps, so that most keystrokes leave that alone.
_TRIM_STEPS = 8
# A prompt has up to three texts.
_REMEMBERED = 4
_MOST_STEPS_BACK = 200


@dataclass(frozen=True)
class Prompt:
    """A prompt's tokens. They stop short of `typed`, which the model is to write first."""

    tokens: list[int]
    typed: str


class Tokenizer:
    """The engine's tokenizer, asked only about the end of a text that it has seen before."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._recent: deque[tuple[bytes, Sequence[Token]]] = deque(maxlen=_REMEMBERED)

    async def tokens(self, text: str, deadline: float) -> Sequence[Token]:
        encoded = text.encode()
        tokens = next((tokens for known, tokens in self._recent if known == encoded), None)
        if tokens is None:
            heads = (_reusable_head(known, tokens, encoded) for known, tokens in self._recent)
            length, head = max(heads, key=lambda each: each[0], default=(0, ()))
            tokens = [*head, *await self._ask(encoded[length:], deadline)]
            # Some tokenizers put a blank before every text.
            if head and _joined(tokens) != encoded:
                tokens = await self._ask(encoded, deadline)
        if (encoded, tokens) in self._recent:
            self._recent.remove((encoded, tokens))
        self._recent.append((encoded, tokens))
        return tokens

    async def _ask(self, text: bytes, deadline: float) -> list[Token]:
        body = {"content": text.decode(), "parse_special": False, "with_pieces": True}
        reply = await self._engine.post("/tokenize", body, deadline)
        return [Token(token["id"], _bytes(token["piece"])) for token in reply["tokens"]]


@dataclass(frozen=True)
class PromptBuilder:
    tokenizer: Tokenizer
    start: list[int]
    # Each marker's token, and the text that follows it. Empty if the model cannot infill.
    layout: list[tuple[int, str | None]]
    joins_signs: bool

    @classmethod
    async def of(cls, engine: Engine, deadline: float) -> "PromptBuilder":
        start = await engine.post("/tokenize", {"content": "", "add_special": True}, deadline)
        sample = await engine.post("/tokenize", {"content": ".append"}, deadline)
        layout: list[tuple[int, str | None]] = []
        # Families share markers, so the name decides among those that the vocabulary has.
        for template in sorted(TEMPLATES, key=lambda known: not known.suits(engine.model_name)):
            if layout := await _layout(engine, template, deadline):
                break
        return cls(Tokenizer(engine), start["tokens"][:1], layout, len(sample["tokens"]) == 1)

    async def build(self, heading: str, window: Window, budget: int, deadline: float) -> Prompt:
        open_text = window.recent if self.layout else heading + window.prefix
        tokens = await self.tokenizer.tokens(open_text, deadline)
        final, typed = healing.take_back(tokens, open_text, joins_signs=self.joins_signs)
        ending = [token.id for token in final]
        budget -= len(self.start) + len(self.layout)
        if not self.layout:
            if not ending:  # A prompt cannot be empty.
                ending, typed = [token.id for token in tokens], ""
            return Prompt(self.start + _last(ending, budget), typed)
        ending = _last(ending, budget // 2)
        suffix = (await self._ids(window.suffix, deadline))[: budget // 4]
        prefix = await self._ids(heading + window.settled, deadline)
        texts = {"prefix": _last(prefix, budget - len(suffix) - len(ending)), "suffix": suffix}
        body = [id for marker, name in self.layout for id in (marker, *texts.get(name or "", ()))]
        return Prompt(self.start + body + ending, typed)

    async def _ids(self, text: str, deadline: float) -> list[int]:
        return [token.id for token in await self.tokenizer.tokens(text, deadline)]


async def _layout(
    engine: Engine, template: Template, deadline: float
) -> list[tuple[int, str | None]]:
    layout = []
    for marker, name in template.parts:
        body = {"content": marker.strip(), "parse_special": True}
        tokens = (await engine.post("/tokenize", body, deadline))["tokens"]
        if len(tokens) != 1:
            return []
        layout.append((tokens[0], name))
    return layout


def _last(tokens: list[int], budget: int) -> list[int]:
    """The last tokens that fit the budget, cut at a whole step."""
    step = max(1, budget // _TRIM_STEPS)
    excess = max(0, len(tokens) - budget)
    return tokens[math.ceil(excess / step) * step :]


def _reusable_head(
    known: bytes, tokens: Sequence[Token], text: bytes
) -> tuple[int, Sequence[Token]]:
    """The tokens that `text` begins with too, and their length.

    They end between a letter and a blank, where no tokenizer merges.
    """
    if _joined(tokens) == known:
        end = len(known)
        for count in range(len(tokens) - 1, max(0, len(tokens) - _MOST_STEPS_BACK), -1):
            end -= len(tokens[count].content)
            is_gap = known[end - 1 : end].isalpha() and known[end : end + 1].isspace()
            if is_gap and text.startswith(known[: end + 1]):
                return end, tokens[:count]
    return 0, ()


def _joined(tokens: Sequence[Token]) -> bytes:
    return b"".join(token.content for token in tokens)


def _bytes(piece: str | list[int]) -> bytes:
    """A token's bytes. One that holds part of a character comes as a list of numbers."""
    return piece.encode() if isinstance(piece, str) else bytes(piece)
