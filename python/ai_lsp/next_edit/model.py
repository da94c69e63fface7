"""Has the model for ghost text rewrite the line of an error that no other source could mend."""

from contextlib import aclosing

from ai_lsp.domain.edits import TextEdit
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.domain.positions import indent_of, with_lf
from ai_lsp.languages.registry import language_id
from ai_lsp.models.base import CompletionModel, InfillRequest
from ai_lsp.next_edit.suggestion import Source, Suggestion
from ai_lsp.next_edit.work import Work
from ai_lsp.syntax.parts import WORD
from ai_lsp.system.workspace import display_path

_MAX_TOKENS = 64
_LONGEST_NOTE = 200
_MAX_REMEMBERED = 50


class ModelRepairs:
    """Remembers its answers, since the same error is found again after every pause in typing."""

    def __init__(self, model: CompletionModel) -> None:
        self.model = model
        self._replies: dict[InfillRequest, str] = {}

    async def suggest(self, work: Work, error: Finding, cause: Place | None) -> Suggestion:
        """`cause` is None where it is unknown, or in a file that no model may see."""
        place, text = error.place, work.text(error.place.path)
        start = place.start - (place.column - 1) + indent_of(place.source_line)
        line = place.source_line.strip()
        notes = [f"Wrong: {line}", "Corrected:"]
        if cause:  # A checker's message may quote the declaration too.
            notes[:0] = [f"Changed: {cause.source_line.strip()}", error.message.splitlines()[0]]
        request = InfillRequest(
            with_lf(text[:start]),
            with_lf(text[start + len(line) :]),
            language_id(place.path),
            display_path(place.path, work.new.files.root),
            _MAX_TOKENS,
            single_line=True,
            notes=tuple(note[:_LONGEST_NOTE] for note in notes),
        )
        if request not in self._replies:
            if len(self._replies) >= _MAX_REMEMBERED:
                self._replies.clear()
            self._replies[request] = await self._first_line(request)
        written = self._replies[request]
        edits = [TextEdit(start, start + len(line), written)] if _keeps_most(line, written) else []
        reason = "The model suggests this."
        return Suggestion.of(place.path, text, edits, reason, Source.MODEL, error)

    async def _first_line(self, request: InfillRequest) -> str:
        reply = ""
        async with aclosing(self.model.stream(request)) as pieces:
            async for piece in pieces:
                reply += piece.text
                if "\n" in reply.lstrip():
                    break
        return reply.strip().partition("\n")[0].rstrip()


def _keeps_most(line: str, written: str) -> bool:
    """To delete the line would mend any error."""
    old, new = set(WORD.findall(line)), set(WORD.findall(written))
    is_code = bool(written) and not written.startswith(("#", "//", "/*"))
    return is_code and 2 * len(old & new) >= len(old)
