"""How the code around the cursor is indented."""

from itertools import pairwise

from ai_lsp.completion.fitting.lines import TAB_WIDTH, Line, margin_of
from ai_lsp.completion.fitting.site import Site


def step_of_file(site: Site) -> int | None:
    return step_of([*site.above, *site.lines("")[: bool(site.prefix)]]) or (
        None if any(line.indent for line in site.above) else step_of(site.below)
    )


def step_of(lines: list[Line], first_indent: int | None = None) -> int | None:
    """How far bodies stand from their one-line headers, if that is the same everywhere."""
    steps = set()
    for header, body in pairwise(lines):
        is_header = header.code.endswith((":", "{")) and header.kept == len(header.before)
        if is_header and header.opens_block and not header.in_text and not header.joined:
            indent = first_indent if header is lines[0] and first_indent is not None else None
            steps.add(body.indent - (header.indent if indent is None else indent))
    positive = {step for step in steps if step > 0}
    return positive.pop() if len(positive) == 1 and positive <= {2, 4, 8} else None


def uses_tabs(site: Site) -> bool | None:
    """None where the file does not say, or uses both."""
    lines = [line for line in (*site.above, *site.below) if line.code and not line.in_text]
    margins = "".join(margin_of(text) for text in (site.prefix, *(line.text for line in lines)))
    return {frozenset("\t"): True, frozenset(" "): False}.get(frozenset(margins))


def margin(width: int, tabs: bool | None) -> str:
    return "\t" * (width // TAB_WIDTH) + " " * (width % TAB_WIDTH) if tabs else " " * width
