"""The one place where string offsets meet lines and columns."""

import re
from bisect import bisect_right
from itertools import accumulate

# Unlike str.splitlines, editors and language servers know only these three line ends.
LINE_END = re.compile(r"\r\n|\r|\n")


def line_ending(text: str) -> str:
    """The line ending that `text` uses first."""
    found = LINE_END.search(text)
    return found.group() if found else "\n"


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class Lines:
    """A text's lines. Lines and columns start at 0, and positions past an end are clamped."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = _line_starts(text)

    def __len__(self) -> int:
        return len(self._starts)

    def start(self, line: int) -> int:
        return self._starts[line] if line < len(self._starts) else len(self.text)

    def content(self, line: int) -> str:
        """The line without its ending."""
        return self.text[self.start(line) : self.start(line + 1)].rstrip("\r\n")

    def offset(self, line: int, column: int) -> int:
        return self.start(line) + min(column, len(self.content(line)))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def offset_from_utf16(self, line: int, units: int) -> int:
        if self.text.isascii():
            return self.offset(line, units)
        head = self.content(line).encode("utf-16-le", "surrogatepass")[: units * 2]
        return self.offset(line, len(head.decode("utf-16-le", "surrogatepass")))

    def utf16_position(self, offset: int) -> tuple[int, int]:
        line, _ = self.position(offset)
        return line, utf16_length(self.text[self._starts[line] : offset])


def _line_starts(text: str) -> list[int]:
    """Splitting is several times quicker than a pattern, and every verdict reads many files."""
    if "\r" in text:
        text = text.replace("\r\n", " \n").replace("\r", "\n")
    return [0, *accumulate([len(line) + 1 for line in text.split("\n")[:-1]])]
