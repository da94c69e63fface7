"""Gives a reply the file's indentation. The text of strings is never touched."""

import re

from ai_lsp.completion.fitting.first_line import first_line_placed
from ai_lsp.completion.fitting.lines import Line
from ai_lsp.completion.fitting.margins import margin, step_of, step_of_file, uses_tabs
from ai_lsp.completion.fitting.site import Site
from ai_lsp.syntax.lexing import Kind

_MAY_OUTDENT = re.compile(r"case |default\b|\w+:$|#")
_ONLY_IN_FUNCTION = re.compile(r"(?:return|yield)\b")


def indented(site: Site, text: str, *, wrapped: bool) -> str:
    """Indents the reply like the file. The margin of `wrapped` code, from a chat, says little."""
    text = _without_stray_space(site, text)
    if site.prefix.strip():
        return _later_lines_placed(site, _without_second_space(site, text, wrapped), None, wrapped)
    if site.in_text or site.is_prose:
        return text
    gap = text[: text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1]
    text, believed = first_line_placed(site, text.removeprefix(gap), on_new_line=bool(gap))
    blank_lines = "" if site.prefix else "\n" * gap.count("\n")
    return blank_lines + _later_lines_placed(site, text, believed, wrapped)


def _later_lines_placed(site: Site, text: str, believed: int | None, wrapped: bool) -> str:
    """Moves the later lines along with the first, to which the model gave the depth `believed`."""
    lines = site.lines(text)
    first, rest = lines[0], [line for line in lines[1:] if not line.blank and not line.in_text]
    if not rest or site.is_prose:
        return text
    if believed is None:
        believed = _believed_indent(site, first, rest, wrapped)
    own_step, file_step = step_of([first, *rest], believed), step_of_file(site)
    scale = 1.0
    if own_step and file_step and not any((line.indent - believed) % own_step for line in rest):
        scale = file_step / own_step
    tabs = uses_tabs(site)
    placed = text.split("\n")
    for index, line in enumerate(lines):
        if index and _is_movable(site, text, line):
            width = max(0, first.indent + round((line.indent - believed) * scale))
            if width != line.indent or tabs not in (None, line.text.startswith("\t")):
                placed[index] = margin(width, tabs) + line.text.lstrip(" \t")
    return "\n".join(placed)


def _without_stray_space(site: Site, text: str) -> str:
    """Removes a space that puts a block's first line at an odd depth, in a file that has none.

    If the second line has followed it there, all lines move back.
    """
    rows = list(zip(site.lines(text), text.split("\n"), strict=True))
    own = [line for line, written in rows if written.strip()]
    if len(own) < 2 or site.is_prose or (own[0] is rows[0][0] and site.prefix.strip()):
        return text
    if not _is_at_odd_depth(own[0]) or any(map(_is_at_odd_depth, site.above)):
        return text
    moved = [line for line in own if not line.in_text] if own[1].indent % 2 else own[:1]
    return "\n".join(each.removeprefix(" ") if line in moved else each for line, each in rows)


def _is_at_odd_depth(line: Line) -> bool:
    # Within round or square brackets, a line may be aligned with any column.
    is_in_block = not line.before or line.before[-1].opener == "{"
    return is_in_block and not line.joined and line.indent % 2 == 1


def _without_second_space(site: Site, text: str, wrapped: bool) -> str:
    if site.in_text or not site.prefix.endswith(" "):
        return text
    is_doubled = re.match(r" (?![\s#]|/[/*])", text) and not site.prefix.endswith(("  ", "# "))
    return text.lstrip(" \t") if is_doubled or wrapped else text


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
    if site.has_indented_blocks:
        is_relative = wrapped and line.start == second.start == first.end + 1
        is_relative |= wrapped and len(first.after) > first.kept and second.indent <= first.indent
        is_relative |= any(_ONLY_IN_FUNCTION.match(each.code) for each in at_margin)
    else:
        is_inside = all(each.kept >= len(first.before) for each in rest if each.end <= line.end)
        is_relative = is_inside and bool(first.before) and not _MAY_OUTDENT.match(line.code)
    return 0 if is_relative else first.indent


def _is_movable(site: Site, text: str, line: Line) -> bool:
    strings = [opening for opening in line.before if opening.kind is Kind.STRING]
    if not strings or line.blank:
        return not line.blank
    lead = (site.head + text)[: strings[0].offset].rpartition("\n")[2]
    return bool(site.syntax.before_docstring) and len(line.before) == 1 and not lead.strip()
