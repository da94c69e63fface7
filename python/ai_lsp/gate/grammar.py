"""The check for a language without a checker: its grammar."""

import re
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.findings import Finding, Kind, Place, Severity
from ai_lsp.domain.positions import Lines
from ai_lsp.languages.registry import language_id, syntax_for, syntax_of

_MACRO = re.compile(
    r"""\b(?!NULL\b)(_*[A-Z][A-Z\d_]{2,}|__\w+)\b
      | ^[ \t]*\#(?![ \t]*include)
      | \b(va_arg|offsetof|container_of|\w+_entry)\(         # These take a type.
      | ^[ \t]+(?!(if|for|while|switch)\b)\w+\ ?\(.*\)\s*\{  # It opens a block, as a loop does.""",
    re.MULTILINE | re.VERBOSE,
)


def syntax_errors(text: str, language: str, path: Path) -> list[Finding]:
    lines, errors = Lines(text), []
    for start, end in syntax_for(language).errors(text):
        place = Place.at(path, lines, start, end)
        unexpected = text[start:end].partition("\n")[0][:40]
        message = f"Unexpected `{unexpected}`" if unexpected else "Something is missing"
        errors.append(Finding(place, Severity.ERROR, "tree-sitter", "syntax", message, Kind.SYNTAX))
    return errors


def new_syntax_errors(differences: Sequence[Difference]) -> list[Finding]:
    """A grammar that misread a file before the change is not believed after it."""
    errors = []
    for difference in differences:
        path, after = difference.change.path, difference.after
        found = syntax_errors(after.text, language_id(path), path)
        if found and not syntax_of(difference.change.old_path).errors(difference.before.text):
            has_macros = syntax_of(path).directive is not None
            errors += [it for it in found if not (has_macros and _is_near_macro(it.place, after))]
    return errors


def _is_near_macro(place: Place, lines: Lines) -> bool:
    """A macro may stand for any syntax."""
    first, last = lines.start(max(0, place.line - 3)), lines.start(place.end_line + 1)
    return bool(_MACRO.search(lines.text, first, last))
