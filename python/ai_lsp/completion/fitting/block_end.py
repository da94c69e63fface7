"""Stops a reply at the end of the statement or block that holds the cursor."""

import re

from ai_lsp.completion.fitting.damage import damage, least_damaging
from ai_lsp.completion.fitting.lines import Line
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.domain.intent import Extent
from ai_lsp.syntax.lexing import Kind

_NEXT_CLAUSE = re.compile(r"(?:else|elif|except|finally|catch)\b|[{.?:|&+]|where\b")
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
        ends.append(_statement_end(site, first, rest))
    elif not first.before and not first.indent:
        ends.append(_paragraph_end(first, rest))
    if found := [line for line in ends if line]:
        text = site.until(text, min(found, key=lambda line: line.start))
    return _within_brackets(site, text, first)


def _statement_end(site: Site, first: Line, rest: list[Line]) -> Line | None:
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
    """The first line that indentation puts outside the block, where it marks blocks."""
    if site.language not in ("python", "yaml"):
        return None
    level = site.indent_at(first.before[0].offset) if first.before else first.indent
    if site.is_python and first.opens_block and not first.after and first.end <= site.cursor:
        level += 1
    following = site.following
    for line in rest:
        if line.before or line.joined or line.indent >= level:
            continue
        is_handled = following and following.indent >= line.indent
        if not _HANDLER.match(line.code) or (is_handled and _is_clause(following, line)):
            return line
        level = line.indent + 1
    return None


def _is_clause(following: Line | None, line: Line) -> bool:
    return following is not None and (
        following.indent > line.indent or bool(_HANDLER.match(following.code))
    )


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
