"""Which of a grammar's errors a suggestion has caused, in a language without a checker."""

from dataclasses import replace
from pathlib import Path

from ai_lsp.changes.difference import introduced
from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.domain.findings import Finding
from ai_lsp.gate.ghost.blame import Insertion
from ai_lsp.gate.grammar import syntax_errors
from ai_lsp.languages.registry import syntax_for


def own_syntax_errors(
    context: CompletionContext, suggestion: Suggestion, path: Path
) -> list[Finding]:
    """The errors that the suggestion brings however its line may end."""
    syntax = syntax_for(context.language)
    if syntax.directive and syntax.directive.match(context.prefix + suggestion.text):
        return []
    written = Insertion.of(context, suggestion)
    if not (errors := syntax_errors(written.text, context.language, path)):
        return []
    old = syntax_errors(context.text, context.language, path)
    if not (own := _own(errors, old, written)):
        return []
    # A comma announces an item that is yet to come.
    stem = replace(suggestion, text=suggestion.text.removesuffix(","))
    for ending in ("", *syntax.line_endings):
        ended = Insertion.of(context, stem, ending)
        if not _own(syntax_errors(ended.text, context.language, path), old, ended):
            return []
    return own


def _own(errors: list[Finding], old: list[Finding], insertion: Insertion) -> list[Finding]:
    """The errors that the insertion caused.

    A grammar's errors are vague in extent, and any edit may move those that are far away.
    """
    first, last = insertion.first_line_start, insertion.last_line_end
    gap = range(len(insertion.text[:first].rstrip()) - 1, insertion.start + insertion.replaces + 1)
    if all(error.place.start in gap for error in old):
        new = introduced(old, errors, [insertion.shift])
        return [e for e in errors if e in new or (e.place.start <= last and e.place.end >= first)]
    # The grammar misreads the file already, as it does with macros.
    return [error for error in errors if insertion.start <= error.place.start < insertion.end]
