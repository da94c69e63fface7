"""Joins a reply to the rest of the cursor's line: insert, replace, or stop where the two meet."""

import re
from collections.abc import Iterator
from itertools import islice

from ai_lsp.completion.fitting.damage import damage, least_damaging, parses
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.syntax.lexing import Kind, Stack, Step, closers, steps

_PUNCTUATION = re.compile(r"[\s)\]}>/\"'`;,:]*")
_SYMBOLS = re.compile(r"\W*")
_CONTINUATION = re.compile(r"\s*([-+*/%=!<>&|:?]+)\s|\(")
_MOST_READINGS = 8


def joined(site: Site, text: str) -> Suggestion:
    """The whole reply where some reading of it fits, and otherwise as much of it as does."""
    text = _without_second_operand(site, _without_doubled_closers(site, text))
    best = least_damaging(site, readings_of(site, text))
    goes_on = bool(site.suffix[best.replaces :].strip())
    if ends := list(islice(_meeting_points(site, text), _MOST_READINGS)):
        cut = least_damaging(site, (_cut(site, text, end) for end in ends))
        ends_too_soon = goes_on and text.endswith(";")
        if damage(site, cut).strays < damage(site, best).strays + ends_too_soon:
            best = cut
    elif goes_on and text.endswith((";", ",")) and not parses(site, best):
        best = least_damaging(site, [best, *readings_of(site, text[:-1])])
    return smallest(site, best)


def readings_of(site: Site, text: str) -> list[Suggestion]:
    """The ways to put all of `text` on the line, likeliest first."""
    suffix = site.suffix.rstrip()
    if not suffix:
        return [Suggestion(text.rstrip())]
    text = text.partition("\n")[0]
    if not (suffix[0].isalnum() or suffix[0] in "_\"'([{" or site.in_text):
        text = text.rstrip()
    likely, possible = [], []
    for length in range(embedded_length(suffix, text), 0, -1):
        covered = suffix[:length]
        if _is_echo(text, covered, suffix) or _closes_within_markup(site, text, covered):
            likely.append(Suggestion(text.rstrip() if covered == suffix else text, length))
        elif text.endswith(covered) or _SYMBOLS.fullmatch(covered):
            possible.append(Suggestion(text, length))
    return [*likely[:_MOST_READINGS], Suggestion(text), *possible[:_MOST_READINGS]]


def embedded_length(suffix: str, text: str) -> int:
    """How many of the suffix's first characters occur in `text` in their order."""
    remaining = iter(text)
    return next((index for index, c in enumerate(suffix) if c not in remaining), len(suffix))


def _is_echo(text: str, covered: str, suffix: str) -> bool:
    start = text.rfind(covered)
    if start < 0 or (start > 0 and (text[start - 1] + covered[0]).isalnum() and len(covered) < 8):
        return False
    at_end = not text[start + len(covered) :].strip()
    if covered == suffix:
        return at_end or (len(covered) > 3 and not _PUNCTUATION.fullmatch(covered))
    splits_word = (covered[-1] + suffix[len(covered)]).isalnum()
    is_substantial = re.search(r"\w{3}", covered) is not None
    return at_end and (is_substantial or covered[-1] in ",;") and not splits_word


def _closes_within_markup(site: Site, text: str, covered: str) -> bool:
    """Whether the reply writes these closers itself. After a tag, the old ones would be text."""
    if not site.lexicon.element:
        return False
    left = site.open_after(text)
    closed = (it for it in site.open if it not in left and it.kind not in (Kind.TAG, Kind.ELEMENT))
    is_in_text = left[-1].kind is Kind.ELEMENT if left else site.lexicon.is_markup
    return is_in_text and covered.replace(" ", "") == closers(tuple(closed))


def _without_second_operand(site: Site, text: str) -> str:
    """Cuts the reply before its own version of the operand that follows the cursor."""
    operator = _CONTINUATION.match(site.suffix)
    if not operator or not text.endswith(";") or site.in_text or not site.prefix.strip():
        return text
    operators = re.finditer(rf"\s{re.escape(operator[1])}\s" if operator[1] else r"\(", text)
    ends = [
        each.start() for each in operators if site.open_after(text[: each.start()]) == site.open
    ]
    is_echo = text.endswith(site.suffix.strip())
    return text[: ends[-1]] if ends and not is_echo else text


def _without_doubled_closers(site: Site, text: str) -> str:
    for _ in range(_MOST_READINGS):
        faults = (step.start - site.cursor for _, step in _steps(site, text) if step.fault)
        at = next(faults, None)
        if at is None or text[at] not in ")]}" or (site.prefix + text[:at])[-1:] != text[at]:
            break
        text = text[:at] + text[at + 1 :]
    return text


def _meeting_points(site: Site, text: str) -> Iterator[int]:
    """Where the reply starts to write what the file has already, or a closer too many."""
    changes = list(_steps(site, text))
    if any(step.fault for _, step in changes) and re.search(r"([)\]}])\1.*\w", text):
        return  # Which closer is the stray one is anyone's guess. The gate will name the error.
    first = site.suffix.strip()[:1]
    for stack, step in changes:
        start = step.start - site.cursor
        closes = len(step.open) < len(stack) and stack[-1].offset < site.cursor
        comments = bool(step.open) and step.open[-1].kind is Kind.COMMENT
        if first and (closes or comments or step.fault):
            yield from _comma_before(site, text, start) if first == "," else ()
            yield start
        elif (closes or step.fault) and _PUNCTUATION.fullmatch(text, start):
            yield start


def _comma_before(site: Site, text: str, end: int) -> Iterator[int]:
    commas = (index for index in range(end) if text[index] == ",")
    return islice((at for at in commas if site.open_after(text[:at]) == site.open), 1)


def _steps(site: Site, text: str) -> Iterator[tuple[Stack, Step]]:
    """Each step within `text`, with what was open before it."""
    stack = site.open_at_line
    for step in steps(site.head + text, site.lexicon, site.line_start, None, stack):
        if step.start >= site.cursor:
            yield stack, step
        stack = step.open


def _cut(site: Site, text: str, end: int) -> Suggestion:
    """The reply up to `end`. `f(a));` keeps its semicolon when it loses the stray closer."""
    head = text[:end].rstrip()
    keeps_mark = not site.suffix.strip() and re.fullmatch(r"[)\]]+[;,:]", text[end:])
    return Suggestion(head + text[-1] if keeps_mark and head == text[:end] != "" else head)


def smallest(site: Site, reading: Suggestion) -> Suggestion:
    """The same edit, replacing no more than it must."""
    text, replaces = reading.text, reading.replaces
    while replaces and text.endswith(site.suffix[replaces - 1]):
        text, replaces = text[:-1], replaces - 1
    return Suggestion(text, replaces)
