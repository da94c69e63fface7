"""Has the model for ghost text rewrite the line of an error that no other source could mend."""

from collections.abc import Mapping
from contextlib import aclosing

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.domain.positions import indent_of, with_lf
from ai_lsp.languages.registry import language_id
from ai_lsp.models.base import CompletionModel, InfillRequest
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.work import Work
from ai_lsp.syntax.parts import WORD
from ai_lsp.system.privacy import why_private
from ai_lsp.system.workspace import display_path

_MAX_TOKENS = 64
_LONGEST_NOTE = 200


async def ask_model(
    model: CompletionModel, work: Work, error: Finding, causes: Mapping[Finding, Place | None]
) -> Suggestion:
    place, files = error.place, work.new.files
    text, line = work.text(place.path), place.source_line
    start = place.start - (place.column - 1) + indent_of(line)
    end = start + len(line.strip())
    notes = [f"Wrong: {line.strip()}"]
    cause = causes.get(error)
    # A checker's message quotes the declaration that the error is about.
    if cause and not why_private(cause.path, files.root, files.settings.exclude):
        notes = [f"Changed: {cause.source_line.strip()}", *notes, error.message.splitlines()[0]]
    request = InfillRequest(
        with_lf(text[:start]),
        with_lf(text[end:]),
        language_id(place.path),
        display_path(place.path, files.root),
        _MAX_TOKENS,
        single_line=True,
        notes=(*(note[:_LONGEST_NOTE] for note in notes), "Corrected:"),
    )
    reply = ""
    async with aclosing(model.stream(request)) as pieces:
        async for piece in pieces:
            reply += piece.text
            if "\n" in reply.lstrip():
                break
    written = reply.strip().partition("\n")[0].rstrip()
    # To delete the line would mend any error.
    edits = [TextEdit(start, end, written)] if _keeps_most(line, written) else []
    return Suggestion.of(place.path, text, edits, "The model suggests this.", Source.MODEL, error)


def _keeps_most(line: str, written: str) -> bool:
    old, new = set(WORD.findall(line)), set(WORD.findall(written))
    is_code = bool(written) and not written.startswith(("#", "//", "/*"))
    return is_code and 2 * len(old & new) >= len(old)
