"""The ways in which a suggestion may go on. Some code reads as a mistake until it does."""

from collections.abc import Iterator
from dataclasses import replace

from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.gate.ghost.blame import Insertion
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax import closing


def continuations(context: CompletionContext, suggestion: Suggestion) -> Iterator[Insertion]:
    """The suggestion as it is, and then with each token that may be yet to come."""
    written = Insertion.of(context, suggestion)
    yield written
    text, end, syntax = written.text, written.end, syntax_for(context.language)
    for more, offset in closing.continuations(text, written.start, end, syntax):
        if offset is None:
            longer = Insertion.of(context, replace(suggestion, text=suggestion.text + more))
            yield replace(longer, end=end, seam=end)
        else:
            closed = closing.Closed(text, written.seam).with_addition(offset, more)
            yield replace(written, text=closed.text, seam=closed.seam)
