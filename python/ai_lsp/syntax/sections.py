"""Cutting a file into sections of whole top-level statements, which can be parsed one by one.

A cut depends only on the text above it, so typing leaves the earlier sections as they were, and
what was learnt about them can be kept.
"""

import re
from collections import deque
from functools import lru_cache

from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.lexing import Stack, steps

# Matches, without taking any text, where a line can begin a statement, member or item.
STATEMENT_START = r"(?=[\w@\"'(\[{<])(?!(?:else|elif|except|finally|catch)\b)"

_PARAGRAPH = re.compile(rf"\n\n{STATEMENT_START}")
_SHORTEST = 3_000


def finished_sections(text: str, syntax: Syntax) -> list[str]:
    """The sections that `text` begins with. Its last statement is never among them."""
    sections = []
    start = read = 0
    stride = _SHORTEST
    stack: Stack = ()
    # Until its first word is whole, the last line might yet turn out to be an `else`.
    last_line = text.rfind("\n") + 1
    while cut := _PARAGRAPH.search(text, read + stride, last_line):
        stack = _open_after(text[read : cut.end()], syntax, stack)
        read = cut.end()
        if stack:
            # A growing stride bounds the search, and cannot fall in step with repetitive code.
            stride = (read - start) // 16
        else:
            sections.append(text[start:read])
            start, stride = read, _SHORTEST
    return sections


@lru_cache(maxsize=1024)
def _open_after(paragraphs: str, syntax: Syntax, stack: Stack) -> Stack:
    last = deque(steps(paragraphs, syntax.lexicon, stack=stack), maxlen=1)
    return last[0].open if last else stack
