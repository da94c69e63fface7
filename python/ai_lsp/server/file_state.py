"""The gate's verdict on the active file, for the status bar while no suggestion is in play."""

import asyncio

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.server.background import Background
from ai_lsp.server.documents import Document
from ai_lsp.server.status import StatusBar
from ai_lsp.server.workspaces import Workspaces

# Long enough that the checker is left to ghost text while someone types.
_PAUSE_SECONDS = 0.6


class FileState:
    def __init__(self, workspaces: Workspaces, status: StatusBar, background: Background) -> None:
        self._workspaces, self._status, self._background = workspaces, status, background
        self._document: Document | None = None
        self._judging: asyncio.Task[None] | None = None
        self._is_current = False
        status.on_idle = self._judge_soon

    def follow(self, document: Document | None) -> None:
        """The active document, or something that it depends on, has changed."""
        self._document, self._is_current = document, False
        self._status.show_file(None)
        self._judge_soon()

    def _judge_soon(self) -> None:
        if self._judging:
            self._judging.cancel()
        if self._document and self._document.is_file and not self._is_current:
            self._judging = self._background.start(self._judge(self._document))

    async def _judge(self, document: Document) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        if not self._status.is_idle:
            return
        try:
            verdict = (await self._workspaces.gate(document.path).judge_file(document.path)).verdict
        except AiLspError as error:
            verdict = Verdict(Status.UNCHECKED, (str(error),))
        self._is_current = True
        self._status.show_file(verdict)
