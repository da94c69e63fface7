"""Removes a restatement of the text before the cursor."""

import re

from ai_lsp.completion.fitting.damage import parses
from ai_lsp.completion.fitting.line_echo import after_typed, restated
from ai_lsp.completion.fitting.lines import margin_of, may_repeat
from ai_lsp.completion.fitting.rest_of_line import readings_of
from ai_lsp.completion.fitting.site import Site

_DEFINED = re.compile(r"(?:\w+ )*(?:def|function|func|fn) \w+\(")
_WORD = re.compile(r"\w+")
_LONGEST_COPY = 100_000


def without_prefix_echo(site: Site, text: str, *, wrapped: bool) -> str:
    """What the reply adds. It keeps a margin only where the cursor's line has no text yet."""
    rest = _after_lines_above(site, text)
    if rest is None and wrapped:
        rest = _after_loose_copy(site, text)
    typed = site.prefix.lstrip()
    if rest is None:
        return after_typed(site, text) if typed else text
    if not typed:
        return rest
    if (end := restated(typed, rest)) is not None:
        return rest[end:]
    is_rewrite = rest.strip() and not parses(site, readings_of(site, text)[0])
    return "" if is_rewrite else text


def _after_loose_copy(site: Site, text: str) -> str | None:
    """The same for a chat model, which drops or rewords parts of what it copies."""
    lines = [line.strip() for line in text.split("\n")]
    typed = site.prefix.lstrip()
    previous = site.previous.code if site.previous else ""
    if typed:
        starts = [n for n, line in enumerate(lines) if restated(typed, f"{line} ") is not None]
    else:
        starts = [n + 1 for n, line in enumerate(lines[:-1]) if line == previous]
    above = {line.strip() for line in site.context.above[-_LONGEST_COPY:].split("\n")}
    for start in sorted(starts, key=lambda start: lines[start - 1] != previous):
        known = [line in above for line in lines[:start] if _WORD.search(line)]
        rest = "\n".join(text.split("\n")[start:]).lstrip("\n")
        if known and known[0] and sum(known) > 0.75 * len(known) and rest.strip():
            return rest
    return None


def _after_lines_above(site: Site, text: str) -> str | None:
    """The reply from the cursor's line on, if it starts by copying the lines just above."""
    lines = text.split("\n")
    filled = [index for index, line in enumerate(lines) if line.strip()]
    said = [lines[index].strip() for index in filled]
    above = [line.strip() for line in site.context.above[-2 * len(text) - 400 :].split("\n")]
    above = [line for line in above if line]
    if said and above and _define_the_same(said[0], above[-1]):
        said[0] = above[-1]
    for count in range(min(len(said), len(above)), 0, -1):
        if said[count - 1] == above[-1] and said[:count] == above[-count:]:
            if not site.prefix.strip() and _is_repeated_on_purpose(site, text, count):
                return None
            return "\n".join(lines[filled[count] :]) if count < len(filled) else ""
    return None


def _define_the_same(line: str, header: str) -> bool:
    """Whether both begin the same function. Models copy a header with parameters of their own."""
    name = _DEFINED.match(header)
    return name is not None and line.startswith(name[0]) and line[-1] == header[-1] in ":{"


def _is_repeated_on_purpose(site: Site, text: str, count: int) -> bool:
    copied = site.above[-count:]
    if not copied:
        return False
    if count > 1:
        is_row = all(may_repeat(line) or line.starts_with_closer for line in copied)
        return is_row and copied[0].before == copied[-1].after
    if may_repeat(copied[0]) or copied[0].starts_with_closer:
        return True
    if copied[0].opens_block and not margin_of(text) and _WORD.search(copied[0].code):
        return False
    first = site.lines(text.lstrip("\n"))[0]
    if len(site.above) > 1 and site.above[-2].text == copied[0].text:
        return True
    # The same line at another depth is another statement: `return None` after a guard.
    depths = (first.indent, len(site.prefix), len(margin_of(text)))
    return copied[0].indent not in depths or not _WORD.search(first.text)
