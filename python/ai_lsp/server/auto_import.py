"""Adds a suggestion's import once the suggestion is in the document, however it got there.

An editor reports only a whole acceptance, and neither one by words nor typing. So the document's
own changes are followed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.completion.imports import MissingImport, place_import
from ai_lsp.completion.offers import Offer
from ai_lsp.domain.positions import Lines, line_ending, shared_length, with_lf
from ai_lsp.server.documents import Document, Documents
from ai_lsp.server.items import Slot
from ai_lsp.syntax.closing import line_start

# By this label, the extension knows to make the edit one undo step with the one before it.
LABEL = "Add import"


@dataclass(frozen=True)
class _Pending:
    """A suggestion's `text`, which would stand after `before`."""

    before: str
    text: str
    missing: MissingImport

    def is_due(self, old: str, new: str) -> bool:
        """Whether a change finishes the suggestion, or departs from it after the imported name."""
        if len(new) <= len(old) or not all(text.startswith(self.before) for text in (old, new)):
            return False
        was_written, written = self._written(old), self._written(new)
        if written == len(self.text):
            return was_written < written
        line = self.before[line_start(self.before, len(self.before)) :] + self.text[:written]
        has_name = re.search(rf"\b{re.escape(self.missing.name)}\W", line) is not None
        return has_name and written == was_written

    def _written(self, text: str) -> int:
        start = len(self.before)
        return shared_length(self.text, text[start : start + len(self.text)])


class AutoImport:
    def __init__(self, server: LanguageServer, documents: Documents) -> None:
        self._server, self._documents = server, documents
        self._seen: Document | None = None
        self._pending: list[_Pending] = []
        self._is_asked = False  # Keys may come before the editor has made the edit.

    def offered(self, slot: Slot, offers: Sequence[Offer]) -> None:
        """Notes the offers that the editor gets, in place of the earlier ones."""
        self._seen, self._is_asked = slot.document, False
        self._pending = [
            _Pending(slot.document.text[: slot.start], slot.text(offer), offer.missing_import)
            for offer in offers
            if offer.missing_import
        ]

    def documents_changed(self) -> None:
        old = self._seen
        new = self._seen = self._documents.get(old.uri) if old else None
        if old is None or new is None:
            return
        # After an Undo, the editor may show a suggestion again without asking for it.
        self._is_asked = self._is_asked and len(new.text) >= len(old.text)
        due = [each for each in self._pending if each.is_due(old.text, new.text)]
        if due and not self._is_asked:
            self._is_asked = True
            edit = _import_edit(new, max(due, key=lambda each: len(each.text)))
            self._server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit, label=LABEL))


def _import_edit(document: Document, pending: _Pending) -> types.WorkspaceEdit:
    """It lies above the suggestion's line, so keys that come meanwhile do not move it."""
    before = with_lf(pending.before).removeprefix("\ufeff")
    above = before[: line_start(before, len(before))]
    addition = place_import(pending.missing.statement, above, document.language, document.path)
    line, column = Lines(above).utf16_position(addition.offset)
    if line == 0 and document.text.startswith("\ufeff"):
        column += 1
    place = types.Position(line, column)
    text = addition.text.replace("\n", line_ending(document.text))
    return types.WorkspaceEdit({document.uri: [types.TextEdit(types.Range(place, place), text)]})
