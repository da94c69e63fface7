"""Builds prompts as tokens, with the engine's own tokenizer.

Only a template's markers become special tokens; the same characters in a file stay text. In an
infill prompt, what the user has just typed goes after the last marker, as the beginning of the
answer. So a keystroke changes only the prompt's end, and the suffix is not read again.
"""

from dataclasses import dataclass

from ai_lsp.models import healing
from ai_lsp.models.engine import Engine
from ai_lsp.models.templates import TEMPLATES, Template
from ai_lsp.models.tokenizer import Tokenizer
from ai_lsp.models.window import Window

# An overlong prefix loses its beginning in steps, so that most keystrokes leave that alone.
_TRIM_STEPS = 8


@dataclass(frozen=True)
class Prompt:
    """The model is to write `typed` first, which the tokens stop short of."""

    tokens: list[int]
    typed: str


@dataclass(frozen=True)
class PromptBuilder:
    tokenizer: Tokenizer
    start: list[int]
    # Each marker's token, and the text that follows it. Empty if the model cannot infill.
    layout: list[tuple[int, str | None]]

    @classmethod
    async def of(cls, engine: Engine, deadline: float) -> "PromptBuilder":
        start = await engine.post("/tokenize", {"content": "", "add_special": True}, deadline)
        # Families share markers, so the name decides among those that the vocabulary has.
        for template in sorted(TEMPLATES, key=lambda known: not known.suits(engine.model_name)):
            if layout := await _layout(engine, template, deadline):
                return cls(Tokenizer(engine), start["tokens"][:1], layout)
        return cls(Tokenizer(engine), start["tokens"][:1], [])

    async def build(self, heading: str, window: Window, budget: int, deadline: float) -> Prompt:
        open_text = window.recent if self.layout else heading + window.prefix
        tokens = await self.tokenizer.tokens(open_text, deadline)
        final, typed = healing.take_back(tokens, open_text)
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
    step = max(1, budget // _TRIM_STEPS)
    excess = max(0, len(tokens) - budget)
    return tokens[excess + -excess % step :]
