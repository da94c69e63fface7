"""Lines of code, each with what is open around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ai_lsp.syntax.lexicon import Lexicon
from ai_lsp.syntax.lexing import Kind, Stack, is_in_comment, steps

TAB_WIDTH = 4


@dataclass(frozen=True, slots=True)
class Line:
    """`code` is `text` without comments and margins. `kept` counts what it leaves of `before`."""

    start: int
    text: str
    code: str
    before: Stack
    after: Stack
    kept: int
    joined: bool  # To the line above, by a backslash.

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def blank(self) -> bool:
        return not self.text.strip()

    @property
    def indent(self) -> int:
        return width_of(self.text)

    @property
    def in_text(self) -> bool:
        """Whether it starts inside a string or a comment."""
        return is_text(self.before)

    @property
    def in_code(self) -> bool:
        return not self.before or self.before[-1].kind is Kind.BRACKET

    @property
    def top_level(self) -> bool:
        """Whether it has code that starts outside all brackets: in Python, a statement."""
        return bool(self.code) and not self.before and not self.joined

    @property
    def starts_with_closer(self) -> bool:
        return self.code.startswith((")", "]", "}", "</", "/>", ">"))

    @property
    def opens_block(self) -> bool:
        return self.code.endswith((":", "{", "(", "[")) and not is_text(self.after)


def read_lines(source: str, lexicon: Lexicon, start: int, stack: Stack) -> Iterator[Line]:
    """The lines from `start`, where `stack` is open."""
    joined = False
    while start <= len(source):
        end = source.find("\n", start)
        end = len(source) if end < 0 else end
        before, kept = stack, len(stack)
        code, code_start = "", start
        for step in steps(source, lexicon, start, end + 1, stack):
            if not is_in_comment(stack):
                code += source[code_start : step.start if is_in_comment(step.open) else step.end]
            stack, code_start = step.open, step.end
            kept = min(kept, len(stack))
        if not is_in_comment(stack):
            code += source[code_start:end]
        line = Line(start, source[start:end], code.strip(), before, stack, kept, joined)
        yield line
        start, joined = end + 1, line.code.endswith("\\")


def is_text(stack: Stack) -> bool:
    return bool(stack) and stack[-1].kind in (Kind.STRING, Kind.COMMENT)


def margin_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def width_of(text: str) -> int:
    return len(margin_of(text).expandtabs(TAB_WIDTH))


def may_repeat(line: Line) -> bool:
    """Whether writing this line twice means something: a row of data, or a step taken again."""
    if not line.code:
        return not any(character.isalnum() for character in line.text)
    is_item = bool(line.before) and line.code.endswith(",") and not _KEYED.match(line.code)
    return is_item or not line.in_code or bool(_STEP.fullmatch(line.code))


_KEYED = re.compile(r"""(?:\w+|"[^"]*"|'[^']*')\s*[:=]""")
_STEP = re.compile(
    r"\W*|#\s*(?:endif|else)|fi|done|end|"
    r"[\w.]+(?:\+\+|--);?|(?:await |yield )?(?:[\w.:>!-]+\(\)|next\(\w+\)"
    r"|[\w.]+\.(?:append|push|push_back|write\w*|send)\(.*\));?",
    re.IGNORECASE,
)
