"""The task agent and "Edit selection", run for the editor. Only the user's yes writes anything."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError
from ai_lsp.gate.report import Stage
from ai_lsp.models.providers import chat_settings, create_chat_model
from ai_lsp.server.addresses import Addresses
from ai_lsp.server.documents import Document, Documents
from ai_lsp.server.model_choice import require_key
from ai_lsp.server.proposals import apply_in_editor
from ai_lsp.server.reviews import Review, selection_review
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.settings.consent import downloads_allowed
from ai_lsp.system.closing import closing

_RUN_ANYWAY = "Run without a sandbox"


class Tasks:
    def __init__(
        self,
        server: LanguageServer,
        documents: Documents,
        workspaces: Workspaces,
        addresses: Addresses,
        why_private: Callable[[Document], str | None],
    ) -> None:
        self._server, self._documents, self._workspaces = server, documents, workspaces
        self._addresses, self._why_private = addresses, why_private
        self._running = asyncio.Lock()
        self._waiting: Review | None = None

    async def run(self, root: Path, goal: str, mode: str) -> Review:
        # Most editor windows never run a task, and should not wait for its imports.
        from ai_lsp.task.assignment import Mode
        from ai_lsp.task.controller import run_task

        if self._running.locked():
            raise AiLspError("A task is already running in this window.")
        settings = self._workspaces.settings_of(root)
        require_key(chat_settings(settings), self._workspaces.keys)  # Before minutes of tests.
        async with (
            self._running,
            closing(create_chat_model(settings, self._workspaces.keys)) as model,
        ):
            outcome = await run_task(
                root,
                goal,
                Mode(mode),
                settings,
                model,
                on_step=lambda text: self._server.protocol.notify("aiLsp/taskStep", {"text": text}),
                allow_unsandboxed=self._may_run_unsandboxed,
                may_install=lambda: bool(downloads_allowed()),
            )
        patch = f"\n\nThe patch is saved in {outcome.patch_path}" if outcome.patch_path else ""
        evidence = outcome.evidence.rstrip() + patch
        return self._propose(
            Review(
                "Verified change" if outcome.is_done else "Not verified",
                outcome.summary,
                evidence,
                outcome.changes,
                action="apply" if outcome.is_done else None,
                is_sound=outcome.is_done,
            )
        )

    async def edit_selection(self, uri: str, selection: types.Range, instruction: str) -> Review:
        from ai_lsp.task.selection import rewrite_selection

        document = self._documents.get(uri)
        if not (document and document.is_file):
            raise AiLspError("Only a selection in a saved file can be edited.")
        if reason := self._why_private(document):
            raise AiLspError(reason)
        path, text, gate = document.path, document.text, self._workspaces.gate(document.path)
        start, end = document.offset(selection.start), document.offset(selection.end)
        async with closing(create_chat_model(gate.settings, self._workspaces.keys)) as model:
            new, report = await rewrite_selection(model, gate, path, text, start, end, instruction)
        change = FileChange(path, text, text[:start] + new + text[end:])
        finished = report
        if not report.verdict.held:
            finished = await gate.judge([change], Stage.FINISHED, spends_approval=False)
        return self._propose(selection_review(change, report, finished, gate.root))

    async def apply(self) -> None:
        if self._waiting is None:
            raise AiLspError("No change is waiting.")
        await apply_in_editor(self._server, self._waiting.changes, self._documents, self._addresses)
        self._waiting = None

    def _propose(self, proposal: Review) -> Review:
        self._waiting = proposal if proposal.action else None
        return proposal

    async def _may_run_unsandboxed(self, question: str) -> bool:
        answers = [types.MessageActionItem(_RUN_ANYWAY), types.MessageActionItem("Cancel")]
        answer = await self._server.window_show_message_request_async(
            types.ShowMessageRequestParams(types.MessageType.Warning, question, answers)
        )
        return answer is not None and answer.title == _RUN_ANYWAY
