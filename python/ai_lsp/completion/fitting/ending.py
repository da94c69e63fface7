"""Ends a reply at a place where the file can go on.

A reply may be unfinished, as a header whose body is yet to come. It may not break off.
"""

import re
from collections.abc import Iterator
from itertools import islice

from ai_lsp.completion.fitting.damage import damage, parses
from ai_lsp.completion.fitting.lines import Line
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.syntax.lexing import Kind

_CAN_END_LINE = re.compile(r"(?:[(\[{,;:=>}+*/%|&?\\-]|\b(?:and|or|in|if|else))$")
_NEEDS_NEXT_LINE = re.compile(
    r"^(?:@|#\[)|(?:[=|&?\\]|=>|\belse)$|^(?:\} else )?(?:if|for|while) ?\(.*\)$"
)
_MOST_TRIALS = 40
_MOST_PARSES = 4


def well_ended(site: Site, text: str) -> str:
    """The reply without last lines that leave the file worse off than the ones before them."""
    if "\n" not in text.strip():
        return text
    whole = damage(site, Suggestion(text))
    is_parsed = parses(site, Suggestion(text))
    if is_parsed and not any(whole):
        return text
    parses_left = _MOST_PARSES
    for shorter in islice(_beginnings(site, text), _MOST_TRIALS):
        less = damage(site, shorter)
        if less > whole or (less == whole and is_parsed):
            continue
        if any(less) and not _is_finished(site, shorter.text):
            continue
        if parses(site, shorter) or (less < whole and not any(less)):
            return shorter.text
        parses_left -= 1
        if not parses_left:
            break
    return text


def without_last_comma(site: Site, text: str) -> str:
    """Drops the comma after a last item, in a language that allows none there."""
    if text.endswith(",") and not parses(site, Suggestion(text)):
        return text[:-1] if parses(site, Suggestion(text[:-1])) else text
    return text


def statements_before(site: Site, suggestion: Suggestion, end: int) -> Suggestion | None:
    """The most whole statements that stop short of `end`, an offset into the suggestion."""
    limit = damage(site, suggestion)
    for shorter in _beginnings(site, suggestion.text[:end] + "_"):
        if _is_finished(site, shorter.text) and damage(site, shorter) <= limit:
            return shorter
    return None


def breaks_off(site: Site, suggestion: Suggestion) -> bool:
    """Whether it stops in the middle of a string or bracket of its own that nothing closes."""
    opened = site.opened_by(suggestion.text)
    if not opened or damage(site, suggestion) <= damage(site, Suggestion("")):
        return False
    if not opened[-1].multiline or site.suffix[suggestion.replaces :].strip():
        return True
    last = site.lines(suggestion.text)[-1]
    if suggestion.replaces and len(last.after) - len(opened) > site.kept_by_suffix:
        return True  # A closer of its own would take the place of one that the line still needs.
    if opened[-1].kind is not Kind.BRACKET:
        return "\n" in suggestion.text.strip() and opened[-1].offset < last.start
    return bool(last.code) and not _CAN_END_LINE.search(last.code)


def _beginnings(site: Site, text: str) -> Iterator[Suggestion]:
    """The text up to each earlier line that can be the last, longest first."""
    lines = [line for line in site.lines(text) if not line.blank and line.end > site.cursor]
    for count in range(len(lines) - 1, 0, -1):
        last = lines[count - 1]
        is_header = lines[count].code == "{" and not last.code.endswith((";", ",", "}"))
        goes_on = is_header or _NEEDS_NEXT_LINE.search(last.code) or _has_lone_try(lines[:count])
        beginning = text[: last.end - site.cursor].rstrip()
        if beginning and last.code and not goes_on:
            yield Suggestion(beginning)


def _has_lone_try(lines: list[Line]) -> bool:
    waiting: set[int] = set()
    for line in lines:
        if line.code == "try:":
            waiting.add(line.indent)
        elif line.code.startswith(("except", "finally")):
            waiting.discard(line.indent)
    return bool(waiting)


def _is_finished(site: Site, text: str) -> bool:
    return not site.lines(text)[-1].opens_block and not site.opened_by(text)
