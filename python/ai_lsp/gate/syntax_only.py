"""What is left to check in a language whose server is not on this machine: its grammar."""

from collections.abc import Iterable
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Kind, Place, Severity
from ai_lsp.domain.positions import Lines
from ai_lsp.languages.registry import language_id, syntax_for


def new_syntax_errors(changes: Iterable[FileChange]) -> list[Finding]:
    """A file that the grammar could not read before has none: the grammar may be at fault."""
    return [
        error
        for change in changes
        if not syntax_errors(change.before or "", language_id(change.path), change.path)
        for error in syntax_errors(change.after or "", language_id(change.path), change.path)
    ]


def syntax_errors(text: str, language: str, path: Path) -> list[Finding]:
    spans = syntax_for(language).errors(text)
    if not spans:
        return []
    lines, errors = Lines(text), []
    for start, end in spans:
        place = Place.at(path, lines, start, end)
        unexpected = text[start:end].partition("\n")[0][:40]
        message = f"Unexpected `{unexpected}`" if unexpected else "Something is missing"
        errors.append(Finding(place, Severity.ERROR, "tree-sitter", "syntax", message, Kind.SYNTAX))
    return errors
