"""Replaces quoted text in a file. Models write LF, whatever line ends the file has."""

import re

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import LINE_END, line_ending, with_lf

# Neither half of a CRLF matches alone.
_ANY_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


class MismatchError(InputError):
    """An edit that does not fit its file exactly. An agent may still find a place for it."""


def replace_all(text: str, old: str, new: str) -> tuple[str, int]:
    """The text with each `old` replaced, and how many there were. An empty `old` is nowhere."""
    if not old:
        return text, 0
    pattern = _ANY_LINE_END.join(map(re.escape, LINE_END.split(old)))
    replacement = with_line_ends_of(text, new)
    return re.subn(pattern, lambda _: replacement, text)


def with_line_ends_of(text: str, piece: str) -> str:
    """`piece` with the line ends that `text` uses."""
    return with_lf(piece).replace("\n", line_ending(text))
