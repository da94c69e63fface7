"""The one question at first start, and the downloads that it allows."""

import asyncio

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.checkers.install import checker_states, install_checkers
from ai_lsp.domain.errors import AiLspError
from ai_lsp.models.providers import download_model, needs_download
from ai_lsp.server.progress import editor_progress
from ai_lsp.server.status import State, StatusBar
from ai_lsp.settings.consent import downloads_allowed, record_answer
from ai_lsp.settings.schema import Settings

_YES, _NO = "Download", "Not now"
_CHECKERS = "its pinned language servers"
_MODEL = "a code model from Hugging Face (up to 1.7 GB)"
_HOW_TO_RETRY = 'Run "AI LSP: Download Model and Checkers" or `ai-lsp setup`.'


class Downloads:
    def __init__(self, server: LanguageServer, status: StatusBar) -> None:
        self._server, self._status = server, status
        self._lock = asyncio.Lock()
        self._asked = False
        self.model_missing_because: str | None = None

    async def fetch_missing(self, settings: Settings, *, requested: bool = False) -> None:
        """Downloads what is missing if the user agrees. Asking for it is agreeing."""
        if requested:
            record_answer(allowed=True)
        lacks_model = needs_download(settings)
        self.model_missing_because = None
        if not lacks_model and all(state.is_installed for state in checker_states(settings)):
            if requested:
                self._tell(types.MessageType.Info, "The model and the checkers are ready.")
            return
        self._explain(settings, "off", f"The model is not downloaded yet. {_HOW_TO_RETRY}")
        if not lacks_model:
            self._status.show("idle", f"Some checkers are not downloaded yet. {_HOW_TO_RETRY}")
        if await self._allowed(lacks_model):
            async with self._lock:
                await self._download(settings)

    async def _allowed(self, lacks_model: bool) -> bool:
        if downloads_allowed() is None and not self._asked:
            self._asked = True
            wanted = f"{_MODEL} and {_CHECKERS}" if lacks_model else _CHECKERS
            answer = await self._server.window_show_message_request_async(
                types.ShowMessageRequestParams(
                    types.MessageType.Info,
                    f"AI LSP needs to download {wanted}, once. Your code is not sent anywhere.",
                    [types.MessageActionItem(_YES), types.MessageActionItem(_NO)],
                )
            )
            if answer:
                record_answer(allowed=answer.title == _YES)
        return bool(downloads_allowed())

    async def _download(self, settings: Settings) -> None:
        self._explain(settings, "working", "The model is being downloaded.")
        try:
            async with editor_progress(self._server, "AI LSP") as progress:
                if needs_download(settings):
                    self._tell(types.MessageType.Info, await download_model(settings, progress))
                    self.model_missing_because = None
                await install_checkers(progress)
        except AiLspError as error:
            self._explain(settings, "off", f"{error} {_HOW_TO_RETRY}")
            self._tell(types.MessageType.Error, f"{error} {_HOW_TO_RETRY}")
        except asyncio.CancelledError:
            self._explain(settings, "off", f"The download was cancelled. {_HOW_TO_RETRY}")
            raise

    def _explain(self, settings: Settings, state: State, reason: str) -> None:
        if needs_download(settings):
            self.model_missing_because = reason
            self._status.show(state, reason)

    def _tell(self, kind: types.MessageType, message: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, message))
