"""Names that are used before the code that binds them is written, as in a comprehension."""

from ai_lsp.domain.findings import Finding
from ai_lsp.languages.registry import syntax_of


def may_be_bound_later(error: Finding, text: str, stop: int) -> bool:
    """Whether the error is about an undefined name that code after `stop` may yet bind."""
    if error.code not in ("unresolved-reference", "reportUndefinedVariable"):
        return False
    return syntax_of(error.place.path).may_bind_later(
        text, error.place.start, error.place.end, stop
    )
