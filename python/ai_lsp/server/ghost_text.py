"""Answers the editor's requests for ghost text, and says why whenever there is none."""

import asyncio
import logging

from lsprotocol import types

from ai_lsp.completion.report import describe_hold
from ai_lsp.domain.completion import Judged, Silence
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.verdicts import Status
from ai_lsp.server.documents import Document, Documents
from ai_lsp.server.downloads import Downloads
from ai_lsp.server.items import Slot
from ai_lsp.server.status import StatusBar
from ai_lsp.server.workspaces import Workspaces

_log = logging.getLogger(__name__)


class GhostText:
    def __init__(
        self, documents: Documents, workspaces: Workspaces, downloads: Downloads, status: StatusBar
    ) -> None:
        self._documents, self._workspaces = documents, workspaces
        self._downloads, self._status = downloads, status
        self._running: asyncio.Task[object] | None = None
        self.last_held: str | None = None

    async def complete(
        self, params: types.InlineCompletionParams
    ) -> list[types.InlineCompletionItem]:
        document = self._documents.get(params.text_document.uri)
        if document is None:
            self._status.show("idle", "The editor has not opened this document.")
            return []
        asked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        if self._explain_pause(document, asked=asked):
            return []
        self._take_over()
        self._status.show("working", "Asking the model.")
        slot = Slot.of(document, params)
        try:
            outcome = await self._workspaces.pipeline(document.path).suggest(slot.context)
        except asyncio.CancelledError:
            if self._running is asyncio.current_task():
                self._status.show("idle", "The editor withdrew its request.")
            raise
        except Exception as error:
            if not isinstance(error, AiLspError):
                _log.exception("A suggestion failed.")
            self._status.show(Status.HOLD, f"The suggestion failed: {error}")
            return []
        if self._documents.get(document.uri) is not document:
            outcome = Silence("The file changed before the suggestion was ready.")
        return self._present(slot, outcome)

    def show_readiness(self, document: Document | None) -> bool:
        """Says whether the document gets ghost text, and returns that."""
        if self._explain_pause(document, asked=False):
            return False
        self._status.show("idle", "Ready: suggestions appear as you type.")
        return True

    async def warm(self, document: Document, position: types.Position) -> None:
        cursor = document.offset(position)
        await self._workspaces.pipeline(document.path).warm(document.context(cursor, cursor))

    def _explain_pause(self, document: Document | None, *, asked: bool) -> bool:
        settings = self._workspaces.settings
        if not settings.enabled:
            self._status.show("off", "Ghost text is paused.")
        elif document and document.language in settings.paused_languages:
            self._status.show("off", f"Ghost text is paused for {document.language}.")
        elif self._downloads.model_missing_because:
            self._status.show("off", self._downloads.model_missing_because)
        elif settings.trigger == "manual" and not asked:
            self._status.show("idle", 'Suggestions come when you run "AI LSP: Suggest Now".')
        else:
            return False
        return True

    def _take_over(self) -> None:
        """Only the newest request matters, whether or not the editor cancels the older one."""
        older, self._running = self._running, asyncio.current_task()
        if older:
            older.cancel()

    def _present(self, slot: Slot, outcome: Judged | Silence) -> list[types.InlineCompletionItem]:
        if isinstance(outcome, Silence):
            self._status.show("idle", outcome.reason)
            return []
        self._status.show(outcome.verdict.status, outcome.verdict.reason)
        if not outcome.verdict.held:
            return [slot.item(outcome.suggestion)]
        root = self._workspaces.root_of(slot.document.path)
        self.last_held = describe_hold(slot.context, outcome, root)
        return []
