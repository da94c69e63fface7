"""Cuts a reply where the model starts going round in circles. Rows of data may repeat."""

import re

from ai_lsp.completion.fitting.lines import Line, may_repeat
from ai_lsp.completion.fitting.site import Site

_LONGEST_CYCLE = 8
_LONGEST_PHRASE = 80


def without_loop(site: Site, text: str) -> str:
    """The reply up to the end of a loop's first round. A line that loops in itself is dropped."""
    lines = [line for line in site.lines(text) if not line.blank]
    for index, line in enumerate(lines):
        if _stutters(line.text[max(0, site.cursor - line.start) :].strip()):
            return site.until(text, line)
        for period in range(1, min(_LONGEST_CYCLE, (len(lines) - index) // 2) + 1):
            if _cycles(lines[index:], period):
                return site.until(text, lines[index + period])
    return text


def _cycles(lines: list[Line], period: int) -> bool:
    length = period
    while length < len(lines) and lines[length].text == lines[length - period].text:
        length += 1
    rounds, cycle = length // period, lines[:period]
    if rounds < 2:
        return False
    breaks_off = length == len(lines) - 1 and lines[-1 - period].text.startswith(lines[-1].text)
    if breaks_off and not lines[-1].starts_with_closer:
        return True
    if not all(map(may_repeat, cycle)) and not cycle[-1].code.endswith(","):
        return rounds >= 3
    is_data = cycle[-1].code.endswith(",") or cycle[0].in_text
    is_closed = any(line.kept < len(cycle[0].before) for line in lines[length:])
    return rounds > 16 and not is_closed if is_data else rounds > 4


def _stutters(text: str) -> bool:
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
