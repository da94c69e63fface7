"""Ends a reply at a place where the file can go on.

A reply may be unfinished, as a header whose body is yet to come. It may not break off.
"""

import re
from itertools import islice

from ai_lsp.completion.fitting.damage import damage, parses
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.syntax.lexing import Kind

_CAN_END_LINE = re.compile(r"(?:[(\[{,;:=>}+*/%|&?\\-]|\b(?:and|or|in|if|else))$")
_MOST_TRIALS = 40
_MOST_PARSES = 4


def well_ended(site: Site, text: str) -> str:
    """The reply without last lines that leave the file worse off than the ones before them."""
    lines = [line for line in site.lines(text) if not line.blank and line.end > site.cursor]
    if len(lines) < 2:
        return text
    whole = damage(site, Suggestion(text))
    is_parsed = parses(site, Suggestion(text))
    if is_parsed and not any(whole):
        return text
    parses_left = _MOST_PARSES
    for line in islice(reversed(lines[:-1]), _MOST_TRIALS):
        if not line.code or line.code.startswith("@"):
            continue
        shorter = Suggestion(text[: line.end - site.cursor].rstrip())
        less = damage(site, shorter)
        is_whole = not any(less) or (not line.opens_block and not site.opened_by(shorter.text))
        if not is_whole or less > whole or (less == whole and is_parsed):
            continue
        if parses(site, shorter) or (less < whole and not any(less)):
            return shorter.text
        parses_left -= 1
        if not parses_left:
            break
    return text


def breaks_off(site: Site, suggestion: Suggestion) -> bool:
    """Whether it stops in the middle of a string or bracket of its own that nothing closes."""
    opened = site.opened_by(suggestion.text)
    if not opened or damage(site, suggestion) <= damage(site, Suggestion("")):
        return False
    if not opened[-1].multiline or site.suffix[suggestion.replaces :].strip():
        return True
    last = site.lines(suggestion.text)[-1]
    if opened[-1].kind is not Kind.BRACKET:
        return "\n" in suggestion.text.strip() and opened[-1].offset < last.start
    return bool(last.code) and not _CAN_END_LINE.search(last.code)
