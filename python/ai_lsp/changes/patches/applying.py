"""Applies hunks to a file's content. A hunk may have moved, but all its context must be there."""

import re
from collections.abc import Callable, Sequence

from ai_lsp.changes.patches.parsing import Hunk
from ai_lsp.domain.errors import InputError

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
# Editors and mail programs trim the ends of a patch's lines.
_TRIMS: tuple[Callable[[bytes], bytes], ...] = (lambda line: line.rstrip(b"\r\n"), bytes.rstrip)


def apply_hunks(content: bytes, hunks: Sequence[Hunk], name: str) -> bytes:
    """New lines get the file's own line end."""
    lines = _LINE.findall(content)
    line_end = b"\r\n" if lines and lines[0].endswith(b"\r\n") else b"\n"
    trimmed = [[trim(line) for line in lines] for trim in _TRIMS]
    result: list[bytes] = []
    done = offset = 0
    for number, hunk in enumerate(hunks, 1):
        start = _locate(hunk, trimmed, done, hunk.start - 1 + offset)
        if start is None:
            raise InputError(
                f"The patch does not apply: the lines of hunk {number} are not in {name}, at line "
                f"{hunk.start} or elsewhere. It may be applied already, or be for another version."
            )
        result += lines[done:start]
        done, offset = start, start - (hunk.start - 1)
        for sign, text in hunk.lines:
            if sign != b"-":
                result.append(text + line_end if sign == b"+" else lines[done])
            done += sign != b"+"
    result += lines[done:]
    result[:-1] = [line if line.endswith(b"\n") else line + line_end for line in result[:-1]]
    if result and hunks and hunks[-1].ends_without_newline and done == len(lines):
        result[-1] = result[-1].rstrip(b"\r\n")
    return b"".join(result)


def _locate(hunk: Hunk, trimmed: list[list[bytes]], earliest: int, expected: int) -> int | None:
    for trim, lines in zip(_TRIMS, trimmed, strict=True):
        wanted = [trim(line) for line in hunk.old]
        if earliest <= expected <= len(lines) and lines[expected:][: len(wanted)] == wanted:
            return expected
        starts = (at for at in range(earliest, len(lines)) if wanted and lines[at] == wanted[0])
        for start in sorted(starts, key=lambda at: abs(at - expected)):
            if lines[start : start + len(wanted)] == wanted:
                return start
    return None
