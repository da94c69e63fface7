"""Fits a block into brackets that the editor has closed already, as at `useEffect(|)`.

The editor draws only insertions, so each closer stays or is taken in where the reply has its own.
"""

from collections.abc import Iterator
from itertools import islice

from ai_lsp.completion.fitting.block_end import statement_end
from ai_lsp.completion.fitting.damage import damage, parses
from ai_lsp.completion.fitting.lines import Line, margin_of
from ai_lsp.completion.fitting.loops import without_loop
from ai_lsp.completion.fitting.rest_of_line import embedded_length, smallest
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.syntax.closing import margin_at
from ai_lsp.syntax.lexing import Kind

_MOST_ENDINGS = 8


def starts_block(site: Site, text: str) -> bool:
    """Whether a block may stand here, and the reply's first line asks for more lines."""
    first = site.lines(text)[0]
    is_open = any(opening.offset >= site.line_start for opening in first.after)
    asks_for_more = first.opens_block or (is_open and first.code.endswith((",", "=>")))
    return site.has_room_for_block and asks_for_more


def whole_statement(site: Site, text: str) -> str:
    """The reply up to the end of the statement that it goes on with."""
    text = without_loop(site, text)
    first, *later = site.lines(text)
    end = statement_end(site, first, [line for line in later if not line.blank])
    return site.until(text, end) if end else text.rstrip()


def block_in_closers(site: Site, text: str) -> Suggestion | None:
    """The most lines of the reply with which the file is balanced and parses."""
    if not starts_block(site, text):
        return None
    first_line, newline, later = whole_statement(site, text).partition("\n")
    text = first_line.rstrip() + newline + later
    limit = damage(site, Suggestion(""))
    last_lines = [line for line in reversed(site.lines(text)[1:]) if line.code]
    for last in islice(last_lines, _MOST_ENDINGS):
        for reading in _readings(site, text[: last.end - site.cursor].rstrip(), last):
            if damage(site, reading) <= limit and parses(site, reading):
                return smallest(site, reading)
    return None


def _readings(site: Site, text: str, last: Line) -> Iterator[Suggestion]:
    """The text with its own closers in place of the editor's, and then before them."""
    if last.opens_block:
        return
    lengths = range(embedded_length(site.suffix.rstrip(), text), 0, -1)
    for length in sorted(lengths, key=lambda length: not text.endswith(site.suffix[:length])):
        yield Suggestion(text, length)
    for opening in reversed(site.opened_by(text)):
        if opening.kind is not Kind.BRACKET:
            return
        text += f"\n{margin_at(site.head + text, opening.offset)}{opening.closer}"
    # A body that began on a line of its own leaves the closers one too.
    yield Suggestion(f"{text}\n{margin_of(site.prefix)}" if text.startswith("\n") else text)
