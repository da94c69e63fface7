"""Turns a request into a cursor and a suggestion into an item, by the editor's rendering rules."""

from dataclasses import dataclass
from typing import Self

from lsprotocol import types

from ai_lsp.completion.imports import import_line
from ai_lsp.completion.offers import Offer
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.positions import line_ending, with_lf
from ai_lsp.server.documents import Document
from ai_lsp.server.protocol import ACCEPTED


@dataclass(frozen=True)
class Slot:
    """The stretch of one line that an item replaces, and the text that it must begin with.

    With the suggest list open, the editor draws only items that extend the selected entry.
    """

    document: Document
    start: int
    end: int
    selected: str = ""

    @classmethod
    def of(cls, document: Document, params: types.InlineCompletionParams) -> Self:
        if entry := params.context.selected_completion_info:
            start, end = document.offset(entry.range.start), document.offset(entry.range.end)
            return cls(document, start, end, entry.text)
        cursor = document.offset(params.position)
        return cls(document, cursor, cursor)

    @property
    def context(self) -> CompletionContext:
        return self.document.context(self.start, self.end, self.selected)

    def item(self, offer: Offer) -> types.InlineCompletionItem:
        suggestion = offer.judged.suggestion
        document, end = self.document, self.end + suggestion.replaces
        text = self.selected + suggestion.text.replace("\n", line_ending(document.text))
        replaced = document.text[self.start : end]
        return types.InlineCompletionItem(
            insert_text=text,
            range=types.Range(document.position(self.start), document.position(end)),
            filter_text=None if text.startswith(replaced) else replaced,
            command=types.Command(
                title="Accepted", command=ACCEPTED, arguments=[document.uri, offer.missing_import]
            ),
        )


def import_edit(document: Document, statement: str) -> types.WorkspaceEdit | None:
    """Adds the statement to the document as it is now, unless it is there already."""
    text = with_lf(document.text).removeprefix("\ufeff")
    if statement in text.split("\n"):
        return None
    line = import_line(text, document.language)
    place = types.Position(line, int(line == 0 and document.text.startswith("\ufeff")))
    edit = types.TextEdit(types.Range(place, place), statement + line_ending(document.text))
    return types.WorkspaceEdit(changes={document.uri: [edit]})
