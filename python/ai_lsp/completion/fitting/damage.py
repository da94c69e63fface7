"""How badly a reading of the reply fits the file. This is what decides between readings."""

from collections.abc import Iterable
from typing import NamedTuple

from ai_lsp.completion.fitting.lines import Line
from ai_lsp.completion.fitting.site import Site
from ai_lsp.domain.completion import Suggestion
from ai_lsp.syntax.lexing import Kind, steps


class Damage(NamedTuple):
    """Worst first: nothing typed later mends a stray closer, while an open block is normal."""

    strays: int
    misindented: int
    unclosed: int


def least_damaging(site: Site, readings: Iterable[Suggestion]) -> Suggestion:
    """The reading that fits best. Among equals, the first."""
    unique = list(dict.fromkeys(readings))
    if len(unique) == 1:
        return unique[0]
    damages = {reading: damage(site, reading) for reading in unique}
    least = min(damages.values())
    best = [reading for reading in unique if damages[reading] == least]
    return next((each for each in best if len(best) > 1 and parses(site, each)), best[0])


def damage(site: Site, reading: Suggestion) -> Damage:
    source = _merged(site, reading)
    text_end = site.cursor + len(reading.text)
    line_end = text_end + len(site.suffix) - reading.replaces
    swallows_suffix = bool(site.suffix[reading.replaces :].strip())
    strays = unclosed = 0
    stack = site.open_at_line
    for step in steps(source, site.lexicon, site.line_start, None, stack):
        ended = len(stack) - len(step.open)
        if step.fault and (ended == 0 or step.start <= line_end):
            strays += 1
        elif step.fault:
            unclosed += max(1, ended - 1)
        elif ended > 0 and stack[-1].kind is Kind.COMMENT and step.start == line_end:
            strays += swallows_suffix and site.cursor <= stack[-1].offset < text_end
        elif ended > 0 and text_end <= step.start < line_end:
            # The suffix's closers belong to this line, however much is open above it.
            strays += len(step.open) < site.kept_by_suffix
        stack = step.open
    unclosed += sum(bool(opening.closer) for opening in stack)
    misindented, empty = _block_faults(site, reading) if site.has_indented_blocks else (0, 0)
    return Damage(strays, misindented, unclosed + empty)


def parses(site: Site, reading: Suggestion) -> bool:
    """Whether the grammar, if there is one, accepts the reading's lines and the next."""
    if not site.parsable:
        return True
    end = site.below[0].end if site.below else site.cursor + len(site.suffix) + len(site.tail)
    end += len(reading.text) - reading.replaces
    errors = site.syntax.errors(_merged(site, reading))
    return not any(start <= end + 1 and stop >= site.line_start for start, stop in errors)


def levels_after(lines: Iterable[Line]) -> list[int]:
    """The indentation of each indented block that is open after some lines."""
    levels: list[int] = []
    for line in lines:
        if line.top_level:
            levels = [*(level for level in levels if level < line.indent), line.indent]
    return levels


def _merged(site: Site, reading: Suggestion) -> str:
    return site.head + reading.text + site.suffix[reading.replaces :] + (site.tail or "\n")


def _block_faults(site: Site, reading: Suggestion) -> tuple[int, int]:
    """How many lines stand at an impossible depth, and how many headers lack a body.

    The grammar forgives both.
    """
    following = f"\n{site.following.text}" if site.following else ""
    lines = site.lines(reading.text + site.suffix[reading.replaces :] + following)
    levels = levels_after(site.above) or [0]
    last = site.previous
    misindented = empty = 0
    for line in lines:
        if line.top_level:
            if _is_header(last):
                empty += line.indent <= levels[-1]
            else:
                misindented += line.indent > levels[0] and line.indent not in levels
            levels = [*(level for level in levels if level < line.indent), line.indent]
        last = line if line.code else last
    return misindented, empty + (not following and _is_header(last))


def _is_header(line: Line | None) -> bool:
    return line is not None and line.code.endswith(":") and not line.after
