"""Turns whatever a model said into a suggestion that fits the cursor."""

from ai_lsp.domain.completion import CompletionContext, Silence, Suggestion
from ai_lsp.domain.constraints import SuffixConstraints
from ai_lsp.domain.intent import Extent


def fit(
    context: CompletionContext,
    raw: str,
    extent: Extent,
    constraints: SuffixConstraints,
    *,
    cut_short: bool = False,
) -> Suggestion | Silence:
    one_line = constraints.forbidden_newlines or extent is Extent.LINE
    text = (raw.partition("\n")[0] if one_line else raw).rstrip()
    return Suggestion(text) if text else Silence("The model suggested nothing.")


def has_enough(context: CompletionContext, raw_so_far: str, extent: Extent) -> bool:
    return extent is Extent.LINE and "\n" in raw_so_far.lstrip()


def shortened(
    context: CompletionContext, suggestion: Suggestion, before_offset: int
) -> Suggestion | None:
    text = suggestion.text[: max(0, before_offset - context.offset)].rpartition("\n")[0].rstrip()
    return Suggestion(text) if text and not suggestion.replaces else None
