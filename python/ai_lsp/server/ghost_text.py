"""Answers the editor's requests for ghost text, and says why whenever there is none."""

import asyncio
import logging
import time
from collections.abc import Callable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.completion.offers import Answer, Effort, Origin, failure
from ai_lsp.completion.pipeline import Pipeline
from ai_lsp.completion.reports import Statistics, describe_hold
from ai_lsp.domain.completion import Judged, Silence
from ai_lsp.domain.errors import AiLspError
from ai_lsp.server.auto_import import AutoImport
from ai_lsp.server.documents import Document, Documents
from ai_lsp.server.downloads import Downloads
from ai_lsp.server.holds import as_on_screen
from ai_lsp.server.items import Slot
from ai_lsp.server.model_choice import key_problem
from ai_lsp.server.status import StatusBar
from ai_lsp.server.workspaces import Workspaces

_log = logging.getLogger(__name__)

_DRAFTED = "It comes from the workspace's own lines."
_SEVERAL_CURSORS = (
    "Nothing is suggested with several cursors: it would be checked at one and inserted at all."
)


class GhostText:
    def __init__(
        self,
        server: LanguageServer,
        documents: Documents,
        workspaces: Workspaces,
        downloads: Downloads,
        status: StatusBar,
        why_private: Callable[[Document], str | None],
    ) -> None:
        self._server, self._documents, self._workspaces = server, documents, workspaces
        self._downloads, self._status, self._why_private = downloads, status, why_private
        self._running: asyncio.Task[object] | None = None
        self._key_problem_told = False
        self.has_several_cursors = False
        self.last_held: str | None = None
        self.statistics = Statistics()
        self.auto_import = AutoImport(server, documents)

    async def complete(
        self, params: types.InlineCompletionParams
    ) -> list[types.InlineCompletionItem]:
        began = time.monotonic()
        self._status.expect_ghost_text(is_expected=True)
        document = self._documents.get(params.text_document.uri)
        if document is None:
            self._status.show("idle", "The editor has not opened this document.")
            return []
        if self._explain_pause(document):
            return []
        self._take_over()
        effort = self._effort(params.context.trigger_kind)
        slot, pipeline = Slot.of(document, params), self._workspaces.pipeline(document.path)
        answer = await self._answer(pipeline, slot, effort)
        if self._documents.get(document.uri) is not document:
            answer = Silence("The file changed before the suggestion was ready.")
        if not effort.uses_model and not isinstance(answer, list):
            self.show_readiness(document)
            return []
        self.statistics.answered(answer, time.monotonic() - began)
        if isinstance(answer, list):
            pipeline.shown(slot.context, answer, effort)
            self.auto_import.offered(slot, answer)
        return self._present(slot, answer)

    def show_readiness(self, document: Document | None) -> bool:
        """Says whether the document gets ghost text as the user types, and returns that."""
        if self._explain_pause(document):
            return False
        if self._downloads.model_missing_because:
            self._status.show("off", self._downloads.model_missing_because)
        elif self._workspaces.settings.trigger == "manual":
            self._status.show("idle", 'Suggestions come when you run "AI LSP: Suggest Now".')
        else:
            self._status.show("idle", "Ready: suggestions appear as you type.")
            return True
        return False

    async def warm(self, document: Document, position: types.Position) -> None:
        cursor = document.offset(position)
        await self._workspaces.pipeline(document.path).warm(document.context(cursor, cursor))

    def _explain_pause(self, document: Document | None) -> bool:
        settings = self._workspaces.settings
        if settings.gate_only:
            self._status.show("idle", "Gate-only mode leaves suggestions to another tool.")
        elif not settings.enabled:
            self._status.show("off", "Ghost text is paused.")
        elif document and document.language in settings.paused_languages:
            self._status.show("off", "Ghost text is paused for this language.")
        elif document and (reason := self._why_private(document)):
            self._status.show("idle", reason)
        elif self.has_several_cursors:
            self._status.show("idle", _SEVERAL_CURSORS)
        else:
            return False
        return True

    def _effort(self, trigger: types.InlineCompletionTriggerKind) -> Effort:
        is_explicit = trigger == types.InlineCompletionTriggerKind.Invoked
        if self._workspaces.settings.trigger == "manual" and not is_explicit:
            return Effort.RECALL
        if self._downloads.model_missing_because:
            return Effort.DRAFT
        return Effort.SEVERAL if is_explicit else Effort.AUTOMATIC

    def _take_over(self) -> None:
        """Only the newest request matters, whether or not the editor cancels the older one."""
        older, self._running = self._running, asyncio.current_task()
        if older:
            older.cancel()

    async def _answer(self, pipeline: Pipeline, slot: Slot, effort: Effort) -> Answer:
        if effort.uses_model:
            self._status.show("working", "Looking for a suggestion.")
        abilities = self._server.client_capabilities.workspace
        try:
            may_import = bool(abilities and abilities.apply_edit)
            return await pipeline.answer(slot.context, effort, may_import=may_import)
        except asyncio.CancelledError:
            if self._running is asyncio.current_task() and effort.uses_model:
                self._status.show("idle", "The editor withdrew its request.")
            raise
        except Exception as error:
            if not isinstance(error, AiLspError):
                _log.exception("A suggestion failed.")
            return failure(f"The suggestion failed: {error}")

    def _explain_hold(self, slot: Slot, held: Judged) -> None:
        if not held.suggestion.text:
            self._explain_failure(held.verdict.reason)
            return
        held = as_on_screen(held, slot)
        self._status.show(held.verdict.status, held.verdict.reason)
        root = self._workspaces.root_of(slot.document.path)
        self.last_held = describe_hold(slot.context, held, root)

    def _explain_failure(self, cause: str) -> None:
        """Only the user can mend a missing or wrong key, so that is also told, once."""
        self._status.show("error", cause)
        if key_problem(cause) and not self._key_problem_told:
            self._key_problem_told = True
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Error, cause)
            )

    def _present(self, slot: Slot, answer: Answer) -> list[types.InlineCompletionItem]:
        if isinstance(answer, Silence):
            self._status.show("idle", answer.reason)
            return []
        if isinstance(answer, Judged):
            self._explain_hold(slot, answer)
            return []
        best = answer[0].judged
        reason = best.verdict.reason
        if answer[0].origin is Origin.DRAFT:
            reason = f"{reason} {_DRAFTED}"
        self._status.show(best.verdict.status, reason, best.suggestion.text)
        return [slot.item(offer) for offer in answer]
