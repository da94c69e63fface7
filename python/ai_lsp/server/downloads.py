"""The one question at first start, and the downloads that it allows."""

import asyncio
from collections.abc import Awaitable

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.progress import Progress
from ai_lsp.models.providers import download_model, needs_download
from ai_lsp.server.progress import editor_progress
from ai_lsp.server.status import State, StatusBar
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.settings.consent import downloads_allowed, record_answer

_YES, _GATE_ONLY, _NO = "Download", "Gate only", "Not now"
_CHECKERS = "the language servers that check code"
_MODEL = "a code model from Hugging Face (up to 1.7 GB)"
_HOW_TO_RETRY = 'Run "AI LSP: Download Model and Checkers" or `ai-lsp setup`.'


class Downloads:
    def __init__(self, server: LanguageServer, workspaces: Workspaces, status: StatusBar) -> None:
        self._server, self._workspaces, self._status = server, workspaces, status
        self._lock = asyncio.Lock()
        self._asked = False
        # What was tried or declined waits for the user's request, or Cancel would not last.
        self._settled: set[str] = set()
        self._model_trouble = f"The model is not downloaded yet. {_HOW_TO_RETRY}"

    @property
    def model_missing_because(self) -> str | None:
        return self._model_trouble if self._lacks_model() else None

    @property
    def is_complete(self) -> bool:
        return not self._missing()

    async def fetch_missing(self, *, requested: bool = False) -> bool:
        """Downloads what is missing if the user agrees, and says whether it tried."""
        if requested and not self._lock.locked():
            record_answer(allowed=True)
            self._settled.clear()
        if not self._missing():
            if requested:
                self._tell(types.MessageType.Info, "There is nothing left to download.")
            return False
        if not await self._allowed():
            return False
        async with self._lock:
            if wanted := self._missing() - self._settled:
                self._settled |= wanted
                await self._download(with_model=wanted != {_CHECKERS})
        return bool(wanted)

    def _missing(self) -> set[str]:
        missing = {self._workspaces.settings.model} if self._lacks_model() else set()
        return missing | ({_CHECKERS} if _lacks_checkers() else set())

    def _lacks_model(self) -> bool:
        settings = self._workspaces.settings
        return not settings.gate_only and needs_download(settings)

    async def _allowed(self) -> bool:
        if downloads_allowed() is None and not self._asked:
            self._asked = True
            answer = await self._server.window_show_message_request_async(self._question())
            if answer:
                record_answer(allowed=answer.title != _NO)
            if answer and answer.title == _GATE_ONLY:
                # The setting takes a moment to come back from the editor.
                self._settled.add(self._workspaces.settings.model)
                self._server.protocol.notify("aiLsp/gateOnlyChosen")
        return bool(downloads_allowed())

    def _question(self) -> types.ShowMessageRequestParams:
        wanted = f"{_MODEL} and {_CHECKERS}" if self._lacks_model() else _CHECKERS
        question = f"AI LSP needs to download {wanted}, once. This sends none of your code."
        answers = [_YES, _NO]
        if (rival := self._workspaces.options.other_tool) and self._lacks_model():
            question += f' "{_GATE_ONLY}" leaves ghost text to {rival}, and needs no model.'
            answers.insert(1, _GATE_ONLY)
        buttons = [types.MessageActionItem(answer) for answer in answers]
        return types.ShowMessageRequestParams(types.MessageType.Info, question, buttons)

    async def _download(self, *, with_model: bool) -> None:
        try:
            async with editor_progress(self._server, "AI LSP") as progress:
                if with_model:
                    self._explain("working", "The model is being downloaded.")
                # Checkers first: with them, drafts can be shown while the model arrives.
                failure = await _failure_of(_install_checkers(progress))
                if with_model and self._lacks_model():
                    ready = await download_model(self._workspaces.settings, progress)
                    self._tell(types.MessageType.Info, ready)
                if failure:
                    raise failure
        except AiLspError as error:
            self._explain("off", f"{error} {_HOW_TO_RETRY}")
            self._tell(types.MessageType.Error, f"{error} {_HOW_TO_RETRY}")
        except asyncio.CancelledError:
            self._explain("off", f"The download was cancelled. {_HOW_TO_RETRY}")
            raise

    def _explain(self, state: State, reason: str) -> None:
        if self._lacks_model():
            self._model_trouble = reason
            self._status.show(state, reason)

    def _tell(self, kind: types.MessageType, message: str) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, message))


def _lacks_checkers() -> bool:
    from ai_lsp.languages.installation import packages  # Too slow to load before `initialize`.

    return not all(package.modules.is_dir() for package in packages())


async def _install_checkers(progress: Progress) -> None:
    from ai_lsp.languages.installation import install_checkers

    await install_checkers(progress)


async def _failure_of(work: Awaitable[None]) -> AiLspError | None:
    try:
        await work
    except AiLspError as error:
        return error
    return None
