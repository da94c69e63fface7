"""Gives a reply the file's indentation. Lines inside strings are never touched."""

import re
from itertools import pairwise

from ai_lsp.completion.fitting.damage import levels_after
from ai_lsp.completion.fitting.lines import TAB_WIDTH, Line, margin_of, width_of
from ai_lsp.completion.fitting.site import Site
from ai_lsp.syntax.lexing import Kind

_CONTINUES = re.compile(r"[.?:+|&=<>]|and |or ")
_MAY_OUTDENT = re.compile(r"case |default\b|\w+:$|#")
_ONLY_IN_FUNCTION = re.compile(r"(?:return|yield)\b")


def indented(site: Site, text: str, *, wrapped: bool) -> str:
    """`wrapped` code was written apart from the file, so its margin says little."""
    if site.prefix.strip():
        text, believed = _without_second_space(site, text, wrapped), None
    elif site.in_text or site.is_prose:
        return text
    else:
        text, believed = _first_line_placed(site, text)
    lines = site.lines(text)
    rest = [line for line in lines[1:] if _is_movable(line)]
    if not rest or site.is_prose:
        return text
    first = lines[0]
    if believed is None:
        believed = first.indent if first.blank else _believed_indent(site, first, rest, wrapped)
    own_step, file_step = _step([first, *rest], believed), _file_step(site)
    scale = file_step / own_step if own_step and file_step else 1
    tabs = _uses_tabs(site)
    placed = text.split("\n")
    for index, line in enumerate(lines):
        if index and _is_movable(line):
            width = max(0, first.indent + round((line.indent - believed) * scale))
            if width != line.indent or tabs not in (None, line.text.startswith("\t")):
                placed[index] = _margin(width, tabs) + line.text.lstrip(" \t")
    return "\n".join(placed)


def _without_second_space(site: Site, text: str, wrapped: bool) -> str:
    if site.in_text or not site.prefix.endswith(" "):
        return text
    is_doubled = re.match(r" (?![\s#]|//)", text) and not site.prefix.endswith("  ")
    return text.lstrip(" \t") if is_doubled or wrapped else text


def _first_line_placed(site: Site, text: str) -> tuple[str, int | None]:
    """The reply with its first line at a possible depth, and the depth it gave that line."""
    gap = text[: text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1]
    text = text.removeprefix(gap)
    given, typed, code = width_of(text), width_of(site.prefix), text.lstrip(" \t")
    possible = _possible_indents(site, code)
    if site.prefix and not given:
        return code, None
    if not site.prefix:
        gap, width = "\n" * gap.count("\n"), _indent_from_margin(site, code, given, possible)
    elif gap or _is_given_twice(site, given, typed, possible):
        gap, width = "", max(typed, given if given in possible else 0)
    else:
        return text, typed + given
    tabs = _uses_tabs(site)
    if not site.prefix and width == given and tabs in (None, text.startswith("\t")):
        return gap + text, given
    return gap + _margin(width - typed, tabs) + code, given or None


def _is_given_twice(site: Site, given: int, typed: int, possible: list[int]) -> bool:
    if typed + given not in possible:
        return given == typed or given in possible or typed in possible
    goes_on_there = site.following is not None and site.following.indent >= typed + given
    return given in possible and given >= typed and not goes_on_there


def _indent_from_margin(site: Site, code: str, given: int, possible: list[int]) -> int:
    """The depth for a line written from the left margin. Chat models drop the first one's."""
    if given or not possible or not site.is_python or site.open or code.startswith("#"):
        return given
    if 0 not in possible:
        return possible[-1]
    following = site.following
    is_surrounded = following is not None and following.indent > 0 and following.indent in possible
    if is_surrounded and following and not re.match(r"class |(?:async )?def |@", code):
        return following.indent if not code.partition("\n")[0].endswith(":") else given
    return given


def _possible_indents(site: Site, code: str) -> list[int]:
    previous, following = site.previous, site.following
    if previous is None:
        return [0]
    step = _file_step(site) or TAB_WIDTH
    levels = levels_after(site.above) if site.is_python and not site.open else []
    level = levels[-1] if levels else previous.indent
    if site.open and code.startswith((")", "]", "}", "</")):
        return [site.indent_at(site.open[-1].offset)]
    if previous.opens_block or len(previous.after) > previous.kept:
        has_body = following is not None and following.indent > level
        return sorted({level + step, following.indent if following and has_body else level + step})
    if levels:
        return levels
    around = [
        level,
        *([following.indent] if following and not following.starts_with_closer else []),
    ]
    is_continued = _CONTINUES.match(code) or not previous.code.endswith((";", ",", "}", ")"))
    return [*around, level + step] if is_continued else around


def _believed_indent(site: Site, first: Line, rest: list[Line], wrapped: bool) -> int:
    """Where the model thought its first line stood, to judge by the lines after it."""
    second = rest[0]
    if (first.before and first.kept < len(first.before)) or second.starts_with_closer:
        return first.indent
    if first.opens_block and first.code.endswith((":", "{")):
        outer = [line.indent for line in rest if line.indent < second.indent]
        if second.indent <= first.indent and second.code and not _MAY_OUTDENT.match(second.code):
            return outer[0] if outer else 0
        closer = next((line for line in rest if line.kept < len(first.after)), None)
        if closer and closer.starts_with_closer and not site.prefix.strip():
            return closer.indent
        return first.indent
    at_margin = [line for line in rest if not line.indent and line.code]
    if not at_margin:
        return first.indent
    line = at_margin[0]
    if site.is_python:
        is_relative = wrapped and line.start == second.start == first.end + 1
        is_relative |= wrapped and len(first.after) > first.kept
        is_relative |= any(_ONLY_IN_FUNCTION.match(each.code) for each in at_margin)
    else:
        is_inside = all(each.kept >= len(first.before) for each in rest if each.end <= line.end)
        is_relative = is_inside and bool(first.before) and not _MAY_OUTDENT.match(line.code)
    return 0 if is_relative else first.indent


def _is_movable(line: Line) -> bool:
    return not line.blank and not any(opening.kind is Kind.STRING for opening in line.before)


def _step(lines: list[Line], first_indent: int | None = None) -> int | None:
    """How far bodies stand from their one-line headers, if that is the same everywhere."""
    steps = set()
    for header, body in pairwise(lines):
        is_header = header.code.endswith((":", "{")) and header.kept == len(header.before)
        if is_header and header.opens_block and not header.in_text and not header.joined:
            indent = first_indent if header is lines[0] and first_indent is not None else None
            steps.add(body.indent - (header.indent if indent is None else indent))
    positive = {step for step in steps if step > 0}
    return positive.pop() if len(positive) == 1 and positive <= {2, 4, 8} else None


def _file_step(site: Site) -> int | None:
    return _step([*site.above, *site.lines("")[: bool(site.prefix)]]) or (
        None if any(line.indent for line in site.above) else _step(site.below)
    )


def _uses_tabs(site: Site) -> bool | None:
    """None where the file does not say, or uses both."""
    lines = [line for line in (*site.above, *site.below) if line.code and not line.in_text]
    margins = "".join(margin_of(text) for text in (site.prefix, *(line.text for line in lines)))
    return {frozenset("\t"): True, frozenset(" "): False}.get(frozenset(margins))


def _margin(width: int, tabs: bool | None) -> str:
    return "\t" * (width // TAB_WIDTH) + " " * (width % TAB_WIDTH) if tabs else " " * width
