"""The check for a language without a checker: its grammar. It gives HOLD or UNCHECKED."""

from pathlib import Path

from ai_lsp.domain.completion import CompletionContext, Suggestion
from ai_lsp.domain.findings import Finding, Place, Severity
from ai_lsp.domain.positions import Lines
from ai_lsp.gate.ghost.blame import Insertion
from ai_lsp.gate.shifts import introduced
from ai_lsp.syntax.errors import syntax_errors

# A grammar does not say what it expected, so each way of ending an unfinished line is tried.
_ENDINGS = ("", ";", ",", " {}", " => {}", ": 0")


def own_syntax_errors(
    context: CompletionContext, suggestion: Suggestion, path: Path
) -> list[Finding]:
    """The errors that the suggestion brings however its line may end."""
    first = _own(Insertion.of(context, suggestion), context, path)
    is_mendable = first and any(
        not _own(Insertion.of(context, suggestion, ending), context, path)
        for ending in _ENDINGS[1:]
    )
    return [] if is_mendable else first


def _own(insertion: Insertion, context: CompletionContext, path: Path) -> list[Finding]:
    errors = _errors(insertion.text, insertion.language, path)
    if not errors:
        return []
    old = _errors(context.text, context.language, path)
    new = introduced(old, errors, [insertion.shift])
    near = range(insertion.first_line_start, insertion.last_line_end + 1)
    # Recovery from an error elsewhere may shift with any edit, so those must grow in number.
    return [
        error
        for error in errors
        if error.place.start in near or (error in new and len(errors) > len(old))
    ]


def _errors(text: str, language: str, path: Path) -> list[Finding]:
    spans = syntax_errors(text, language)
    if not spans:
        return []
    lines, errors = Lines(text), []
    for start, end in spans:
        line, column = lines.position(start)
        place = Place(path, start, end, line + 1, column + 1, lines.content(line))
        unexpected = text[start:end].partition("\n")[0][:40]
        message = f"Unexpected `{unexpected}`" if unexpected else "Something is missing"
        errors.append(Finding(place, Severity.ERROR, "tree-sitter", "syntax", message, True))
    return errors
