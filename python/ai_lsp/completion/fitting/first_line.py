"""Decides the depth of a reply's first line, when the cursor's line has no text yet."""

import re

from ai_lsp.completion.fitting.damage import levels_after
from ai_lsp.completion.fitting.lines import TAB_WIDTH, width_of
from ai_lsp.completion.fitting.margins import margin, step_of_file, uses_tabs
from ai_lsp.completion.fitting.site import Site

_CONTINUES = re.compile(r"[.?:+|&=<>]|and |or ")


def first_line_placed(site: Site, text: str, *, on_new_line: bool) -> tuple[str, int | None]:
    """The reply with its first line at a possible depth, and the depth it gave that line."""
    given, typed, code = width_of(text), width_of(site.prefix), text.lstrip(" \t")
    if site.prefix and not given:
        return code, None
    possible, tabs = _possible_indents(site, code), uses_tabs(site)
    if not site.prefix:
        width = given or _dropped_indent(site, code, possible)
        if width == given and tabs in (None, text.startswith("\t")):
            return text, given
    elif on_new_line or _is_given_twice(site, given, typed, possible):
        width = max(typed, given if given in possible else 0)
    else:
        return text, typed + given
    return margin(width - typed, tabs) + code, given or None


def _is_given_twice(site: Site, given: int, typed: int, possible: list[int]) -> bool:
    if typed + given not in possible:
        return given == typed or given in possible or typed in possible
    goes_on_there = site.following is not None and site.following.indent >= typed + given
    return given in possible and given >= typed and not goes_on_there


def _dropped_indent(site: Site, code: str, possible: list[int]) -> int:
    """The depth for a line that cannot stand at the left margin. Chat models strip their reply."""
    first, *rest = (line for line in site.lines(code) if not line.blank)
    if first.opens_block and rest and (step := step_of_file(site)):
        width = rest[0].indent - step
        closer = next((line for line in rest if line.kept < len(first.after)), None)
        if width in possible and first.code[-1] in ":{" and (not closer or closer.indent == width):
            return width
    if not site.has_indented_blocks or site.open or code.startswith("#"):
        return 0
    if 0 not in possible:
        return possible[-1]
    following = site.following.indent if site.following else 0
    if rest or first.after or first.code.endswith((":", "\\")) or code.startswith("@"):
        return 0
    return following if following in possible else 0


def _possible_indents(site: Site, code: str) -> list[int]:
    previous, following = site.previous, site.following
    if previous is None:
        return [0]
    levels = levels_after(site.above) if site.has_indented_blocks and not site.open else []
    level = levels[-1] if levels else previous.indent
    step = step_of_file(site) or max(0, width_of(site.prefix) - level) or TAB_WIDTH
    if site.open and code.startswith((")", "]", "}", "</")):
        return [site.indent_at(site.open[-1].offset)]
    if previous.opens_block or len(previous.after) > previous.kept:
        has_body = following is not None and following.indent > level
        return sorted({level + step, following.indent if following and has_body else level + step})
    if levels:
        return [*range(0, levels[0], step), *levels]  # The outer blocks may start far above.
    around = [
        level,
        *([following.indent] if following and not following.starts_with_closer else []),
    ]
    is_continued = _CONTINUES.match(code) or not previous.code.endswith((";", ",", "}", ")"))
    return [*around, level + step] if is_continued else around
