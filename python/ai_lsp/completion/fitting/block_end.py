"""Stops a reply at the end of the statement or block that holds the cursor."""

import re

from ai_lsp.completion.fitting.damage import damage, least_damaging
from ai_lsp.completion.fitting.lines import Line
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.domain.intent import Extent
from ai_lsp.syntax.lexing import Kind

_NEXT_CLAUSE = re.compile(r"(?:else|elif|except|finally|catch)\b|[{.?:|&+>]|where\b")
_CASE = re.compile(r"case\b|default\s*:")
_HANDLER = re.compile(r"(?:except|finally)\b")
_NEEDS_MORE = re.compile(r"^(?:@|#\[|template\b)|(?:[=+|&?]|=>)$")


def within_extent(site: Site, text: str, extent: Extent) -> str:
    lines = site.lines(text)
    own = [line for line in lines if line.end > site.cursor and not line.blank]
    if len(own) < 2 and (not own or own[0] is lines[0]):
        return text
    # After a finished header or statement, the reply's first line is the next one.
    first = lines[0] if lines[0].opens_block else own[0]
    rest = [line for line in own if line.start > first.start]
    ends = [_block_end(site, first, rest)]
    if extent is Extent.LINE:
        ends.append(statement_end(site, first, rest))
    elif not first.before and not first.indent:
        ends.append(_paragraph_end(first, rest))
    if found := [line for line in ends if line]:
        text = site.until(text, min(found, key=lambda line: line.start))
    return _within_brackets(site, text, first)


def is_whole_statement(site: Site, text: str) -> bool:
    """Whether one line is complete, whatever may follow it."""
    line, *more = site.lines(text)
    if more or line.after != line.before or (line.before[-1:] and line.before[-1].closer in ")]"):
        return False
    if site.has_indented_blocks:
        return not line.code.startswith("@") and not line.code.endswith((":", "\\"))
    return not line.code or line.code.endswith(";")


def statement_end(site: Site, first: Line, rest: list[Line]) -> Line | None:
    """The first line that no longer belongs to the statement of `first`."""
    last = first
    for line in rest:
        is_inside = any(opening.offset >= first.start for opening in line.before) or line.joined
        goes_on = line.indent > first.indent or _NEXT_CLAUSE.match(line.code)
        # Finishing a bracket that is open above is part of the statement too.
        is_unclosed = bool(line.before) and line.before[-1].closer in ")]" and not line.in_text
        if is_unclosed and damage(site, Suggestion(first.text[len(site.prefix) :])).unclosed:
            goes_on = True
        if not (is_inside or goes_on or _NEEDS_MORE.search(last.code)):
            return line
        last = line
    return None


def _paragraph_end(first: Line, rest: list[Line]) -> Line | None:
    last = first
    for line in rest:
        is_apart = line.start > last.end + 1 and not line.indent and not line.before
        if is_apart and last.code and not _NEXT_CLAUSE.match(line.code):
            return line
        last = line
    return None


def _block_end(site: Site, first: Line, rest: list[Line]) -> Line | None:
    """The first line outside a block that no bracket closes."""
    if not site.syntax.nests_by_indentation:
        siblings = (line for line in rest if line.before == first.before)
        cases = (line for line in siblings if _CASE.match(line.code))
        return next((line for line in cases if line.indent < first.indent), None)
    level = site.indent_at(first.before[0].offset) if first.before else first.indent
    if (
        site.has_indented_blocks
        and first.opens_block
        and not first.after
        and first.end <= site.cursor
    ):
        level += 1
    for line in rest:
        if line.before or line.joined or line.indent >= level:
            continue
        if not _is_missing_handler(site, line):
            return line
        level = line.indent + 1
    return None


def _is_missing_handler(site: Site, line: Line) -> bool:
    """Whether the line is the `except` or `finally` without which the cursor's `try` is broken."""
    statements = (each for each in site.below if each.top_level)
    beside = next((each for each in statements if each.indent <= line.indent), None)
    is_there = beside is not None and beside.indent == line.indent and _HANDLER.match(beside.code)
    goes_on = site.following is not None and site.following.indent > line.indent
    return bool(_HANDLER.match(line.code)) and not is_there and not goes_on


def _within_brackets(site: Site, text: str, first: Line) -> str:
    """The reply up to the closer of the enclosing block, and with it if the file lacks it."""
    cuts = []
    depth = sum(opening.offset < max(site.cursor, first.start) for opening in first.after)
    for line in site.lines(text):
        if line.start <= first.start or line.kept >= depth:
            continue
        closed, depth = line.before[line.kept], line.kept
        if closed.kind in (Kind.BRACKET, Kind.ELEMENT) and line.starts_with_closer:
            cuts.append(site.until(text, line))
            if site.following and site.following.text.rstrip() == line.text.rstrip():
                return cuts[-1]
        if len(line.after) <= line.kept:
            cuts.append(text[: line.end - site.cursor])
    return least_damaging(site, map(Suggestion, [*cuts, text.rstrip()])).text if cuts else text
