"""A Python comprehension uses its variable before the line that binds it is written."""

import re
from difflib import get_close_matches

from ai_lsp.domain.findings import Finding
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.closing import line_end
from ai_lsp.syntax.lexing import open_at_end


def may_be_bound_later(error: Finding, text: str, stop: int) -> bool:
    """Whether an undefined name is in a first item that a `for` may follow on a later line."""
    if error.code not in ("unresolved-reference", "reportUndefinedVariable"):
        return False
    start, end = error.place.start, line_end(text, stop)
    if _CLAUSE.match(text, end) or not any(
        _is_first_item(text, opening.offset, stop)
        for opening in open_at_end(text[:stop], syntax_for("python").lexicon)
        if opening.offset < start and "\n" in text[opening.offset : start]
    ):
        return False
    name, known = text[start : error.place.end], set(re.findall(r"\w+", text[:start]))
    return name in known or not get_close_matches(name, known, 1, _MISSPELLING)


_MISSPELLING = 0.75  # The likeness from which a name is taken for a slip of the pen.
_CLAUSE = re.compile(r"\s*(async )?for ")
_MAY_OPEN_COMPREHENSION = re.compile(
    r"(?<![\w)\]])[\[{]$|\b(sum|any|all|min|max|next|join|extend|sorted|list|set|dict|tuple)\($"
)


def _is_first_item(text: str, bracket: int, stop: int) -> bool:
    if not _MAY_OPEN_COMPREHENSION.search(text, max(0, bracket - 8), bracket + 1):
        return False
    return all(
        open_at_end(text[bracket + 1 : bracket + 1 + mark.start()], syntax_for("python").lexicon)
        for mark in re.finditer(r",|\bfor\b", text[bracket + 1 : stop])
    )
