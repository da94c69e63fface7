"""Cuts a reply where the model starts going round in circles. Rows of data may repeat."""

import re

from ai_lsp.completion.fitting.lines import Line, may_repeat
from ai_lsp.completion.fitting.site import Site

_LONGEST_CYCLE = 8
_LONGEST_PHRASE = 80
_MOST_ROWS = 16
_NUMBER = re.compile(r"\d+")


def without_loop(site: Site, text: str) -> str:
    """The reply up to the end of a loop's first round. A line that loops in itself is dropped."""
    lines = [line for line in site.lines(text) if not line.blank]
    for index, line in enumerate(lines):
        if _loops_within(line.text[max(0, site.cursor - line.start) :].strip()):
            return site.until(text, line)
        if _counts_up(lines[index:]):
            return site.until(text, lines[index + 1])
        for period in range(1, min(_LONGEST_CYCLE, (len(lines) - index) // 2) + 1):
            if _cycles(lines[index:], period):
                return site.until(text, lines[index + period])
    return text


def _cycles(lines: list[Line], period: int) -> bool:
    rounds, rest, breaks_off = _rounds([line.text for line in lines], period)
    if rounds < 2:
        return False
    if breaks_off and not lines[-1].starts_with_closer:
        return True
    cycle = lines[:period]
    is_row = all(map(may_repeat, cycle)) or cycle[-1].starts_with_closer
    if is_row and (cycle[-1].code.endswith(",") or not cycle[0].in_code):
        is_closed = any(line.kept < len(cycle[0].before) for line in lines[rest:])
        return rounds > _MOST_ROWS and not is_closed
    return rounds > (4 if all(map(may_repeat, cycle)) else 2)


def _counts_up(lines: list[Line]) -> bool:
    """Whether lines differ in nothing but their numbers until the reply runs out."""
    rounds, _, breaks_off = _rounds([_NUMBER.sub("0", line.text) for line in lines], 1)
    return rounds >= _MOST_ROWS // 2 and breaks_off and lines[0].text != lines[1].text


def _rounds(texts: list[str], period: int) -> tuple[int, int, bool]:
    """How often the first lines occur in a row, where that stops, and if in mid-line."""
    end = period
    while end < len(texts) and texts[end] == texts[end - period]:
        end += 1
    breaks_off = end == len(texts) - 1 and texts[end - period].startswith(texts[end])
    # The last row of a list often differs by its comma alone.
    return end // period, end, breaks_off and texts[end - period] != f"{texts[end]},"


def _loops_within(text: str) -> bool:
    """Whether a line ends in one phrase said over and over."""
    for period in range(1, min(_LONGEST_PHRASE, len(text) // 4) + 1):
        phrase = text[-period:]
        if not text.endswith(phrase * 4):
            continue
        is_wordy = re.search(r"[^\W\d_]", phrase) and not text.endswith(",") and period > 1
        length = max(4 * period, 48 if is_wordy else 160)
        if len(text) >= length and text[-length:-period] == text[period - length :]:
            return True
    return False
