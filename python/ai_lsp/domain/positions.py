"""The one place where string offsets meet lines and columns."""

import re
from bisect import bisect_left
from itertools import accumulate

# Unlike str.splitlines, editors and language servers know only these three line ends.
LINE_END = re.compile(r"\r\n|\r|\n")
_BLOCK = 1024


def line_ending(text: str) -> str:
    """The line ending that `text` uses first."""
    found = LINE_END.search(text)
    return found.group() if found else "\n"


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def shared_length(one: str, other: str) -> int:
    """How far two texts begin alike. Whole blocks are compared, so that C does the work."""
    if one.startswith(other) or other.startswith(one):
        return min(len(one), len(other))
    shared, size = 0, min(len(one), 16 * _BLOCK)
    while size:
        if one[shared : shared + size] == other[shared : shared + size]:
            shared += size
        else:
            size //= 2
    return shared


class Lines:
    """A text's lines. Lines and columns start at 0, and positions past an end are clamped."""

    def __init__(self, text: str) -> None:
        self.text = text
        # The same text with each line end's last character as LF.
        self._lf = text.replace("\r\n", " \n").replace("\r", "\n") if "\r" in text else text
        # Counting by blocks is ten times quicker than listing the lines, and each key needs it.
        counts = (self._lf.count("\n", at, at + _BLOCK) for at in range(0, len(text), _BLOCK))
        self._line_of_block = [0, *accumulate(counts)]
        self._starts: dict[int, int] = {}

    def __len__(self) -> int:
        return self._line_of_block[-1] + 1

    def start(self, line: int) -> int:
        if line not in self._starts:
            self._starts[line] = self._find(line) if line < len(self) else len(self.text)
        return self._starts[line]

    def content(self, line: int) -> str:
        """The line without its ending."""
        start = self.start(line)
        end = self._lf.find("\n", start)
        return self.text[start : end if end >= 0 else None].removesuffix("\r")

    def offset(self, line: int, column: int) -> int:
        return self.start(line) + min(column, len(self.content(line)))

    def position(self, offset: int) -> tuple[int, int]:
        block = min(offset, len(self.text)) // _BLOCK
        line = self._line_of_block[block] + self._lf.count("\n", block * _BLOCK, offset)
        return line, offset - self._lf.rfind("\n", 0, offset) - 1

    def offset_from_utf16(self, line: int, units: int) -> int:
        content = self.content(line)
        if content.isascii():
            return self.start(line) + min(units, len(content))
        head = content.encode("utf-16-le", "surrogatepass")[: units * 2]
        return self.start(line) + len(head.decode("utf-16-le", "surrogatepass"))

    def utf16_position(self, offset: int) -> tuple[int, int]:
        line, column = self.position(offset)
        return line, utf16_length(self.text[offset - column : offset])

    def _find(self, line: int) -> int:
        block = max(0, bisect_left(self._line_of_block, line) - 1)
        offset = block * _BLOCK
        for _ in range(line - self._line_of_block[block]):
            offset = self._lf.index("\n", offset) + 1
        return offset
