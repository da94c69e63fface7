"""What the status bar says. Every state comes with a reason."""

import logging
from collections.abc import Callable
from typing import Literal

from pygls.lsp.server import LanguageServer

from ai_lsp.domain.verdicts import Status

State = Status | Literal["working", "idle", "off"]

_log = logging.getLogger(__name__)


class StatusBar:
    def __init__(self, server: LanguageServer, model: Callable[[], str]) -> None:
        self._server = server
        self._model = model

    def show(self, state: State, reason: str) -> None:
        if state != "working":
            _log.info("%s: %s", state, reason)
        status = {"state": str(state), "reason": reason, "model": self._model()}
        self._server.protocol.notify("aiLsp/status", status)
