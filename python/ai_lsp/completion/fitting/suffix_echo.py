"""Stops a reply where it starts to write, or to compete with, the lines below the cursor."""

import re

from ai_lsp.completion.fitting.damage import damage
from ai_lsp.completion.fitting.lines import Line, may_repeat
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion

_LEAVES = re.compile(r"(?:return|raise|throw|continue|break)\b(?!\s*[:=.])")
# What may stand after a return: labels, hoisted declarations and placeholders.
_NOT_CUT_OFF = re.compile(
    r"(?:case|default|function|async|fn|yield|pass|raise|throw|break|else)\b|\.\.\.|#|\w+:$"
)


def without_suffix_echo(site: Site, text: str) -> str:
    lines = [line for line in site.lines(text) if not line.blank and line.end > site.cursor]
    for index, line in enumerate(lines):
        copied = _copied(lines[index:], site.below, may_break_off=index > 0)
        if not copied or (index == 0 and not _is_only_echo(site, lines, copied)):
            continue
        if index and may_repeat(line) and line.text == lines[index - 1].text:
            continue
        cut = site.until(text, line)
        is_bare_closer = line.starts_with_closer and not site.opened_by(cut) and index > 0
        if is_bare_closer or damage(site, Suggestion(cut)) <= damage(site, Suggestion(text)):
            return cut
        if index == 0 and not line.starts_with_closer and not line.in_text:
            return cut
    return _without_closer_below(site, text)


def without_early_exit(site: Site, text: str) -> str:
    """The reply without a `return` or the like that would cut off the statements below."""
    following = site.following
    if following is None or following.starts_with_closer:
        return text
    if _NOT_CUT_OFF.match(following.code) or not site.syntax.return_ends_block:
        return text
    exit_line = None
    for line in site.lines(text):
        if line.code and line.in_code and line.indent <= following.indent:
            is_own = line.start + len(line.text) - len(line.text.lstrip()) >= site.cursor
            if _LEAVES.match(line.code) and line.indent == following.indent and is_own:
                exit_line = exit_line or line
            elif not line.starts_with_closer:
                exit_line = None
    is_whole = exit_line is not None and site.open_after(text) == exit_line.before
    return site.until(text, exit_line) if exit_line and is_whole else text


def _without_closer_below(site: Site, text: str) -> str:
    """The reply without the end of a comment or docstring that the next line ends already."""
    if site.in_text and site.below and site.below[0].text.strip() == site.open[-1].closer:
        return text.partition(site.open[-1].closer)[0].rstrip()
    return text


def _copied(lines: list[Line], below: list[Line], *, may_break_off: bool) -> int:
    """How many of `lines` repeat the first lines below. The last may break off."""
    count = 0
    for line, existing in zip(lines, below, strict=False):
        said, written = _normalized(line), _normalized(existing)
        breaks_off = line is lines[-1] and (may_break_off or count > 0) and written.startswith(said)
        if line.indent != existing.indent or not (said == written or breaks_off):
            break
        count += 1
    return count


def _normalized(line: Line) -> str:
    """What stays the same when a model copies a line in its own style."""
    return "".join((line.code or line.text).split()).replace("'", '"').removesuffix(";")


def _is_only_echo(site: Site, lines: list[Line], copied: int) -> bool:
    """Whether a reply that starts like the lines below has nothing of its own."""
    if copied < min(len(lines), len(site.below)):
        differing = lines[copied]
        if copied < 3 or differing.before != lines[0].before or differing.indent > lines[0].indent:
            return False
    if site.above and site.above[-1].text == lines[0].text:
        return False
    if lines[0].starts_with_closer:
        return True
    is_item = bool(lines[0].before) and all(map(may_repeat, lines[:copied]))
    return not (is_item if copied > 1 else may_repeat(lines[0]))
