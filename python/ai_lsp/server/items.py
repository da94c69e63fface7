"""Turns a request into a cursor and a suggestion into an item, by the editor's rendering rules."""

from dataclasses import dataclass
from typing import Self

from lsprotocol import types

from ai_lsp.completion.offers import Offer
from ai_lsp.domain.completion import CompletionContext
from ai_lsp.domain.positions import line_ending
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

    def text(self, offer: Offer) -> str:
        """What stands in the slot once the offer is accepted."""
        ending = line_ending(self.document.text)
        return self.selected + offer.judged.suggestion.text.replace("\n", ending)

    def item(self, offer: Offer) -> types.InlineCompletionItem:
        document, end = self.document, self.end + offer.judged.suggestion.replaces
        text = self.text(offer)
        replaced = document.text[self.start : end]
        return types.InlineCompletionItem(
            insert_text=text,
            range=types.Range(document.position(self.start), document.position(end)),
            filter_text=None if text.startswith(replaced) else replaced,
            command=types.Command(title="Accepted", command=ACCEPTED, arguments=[]),
        )
