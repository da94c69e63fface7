"""What the status bar says. Every state comes with a reason.

It tells of one subject at a time: an outside agent's held edit, else the suggestion in play, else
the active file. So a PASS never seems to vouch for text that the gate has not seen.
"""

import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Literal

from pygls.lsp.server import LanguageServer

from ai_lsp.domain.errors import ModelError
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.models.providers import create_chat_model
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.settings.schema import Settings

State = Status | Literal["working", "idle", "off"]

_QUOTE_LENGTH = 24

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Line:
    subject: Literal["suggestion", "own suggestion", "file", "agent"]
    state: State
    reason: str
    quote: str = ""  # How our suggestion begins, where another tool's may be the one on screen.


class StatusBar:
    def __init__(self, server: LanguageServer, workspaces: Workspaces) -> None:
        self._server, self._workspaces = server, workspaces
        self._suggestion = _Line("suggestion", "idle", "")
        self._file: Verdict | None = None
        self._agent: _Line | None = None
        self._may_have_ghost_text = False
        self.on_idle: Callable[[], None] = lambda: None

    @property
    def has_verdict(self) -> bool:
        """Whether a suggestion's verdict is on show."""
        return isinstance(self._suggestion.state, Status)

    @property
    def is_idle(self) -> bool:
        return self._suggestion.state == "idle"

    def show(self, state: State, reason: str, suggestion: str = "") -> None:
        """The state of ghost text."""
        if state == "working":
            self._agent = None
        elif reason != self._suggestion.reason:
            _log.info("%s: %s", state, reason)
        self._suggestion = _Line(
            "suggestion", state, reason, _beginning(suggestion) if self._rival else ""
        )
        self._send()
        if self.is_idle:
            self.on_idle()

    def expect_ghost_text(self, *, is_expected: bool) -> None:
        """Whenever the editor asks us for a suggestion, it asks a rival too."""
        before, self._may_have_ghost_text = self._may_have_ghost_text, is_expected
        if self._rival and before != is_expected:
            self._send()

    def show_file(self, verdict: Verdict | None) -> None:
        if verdict != self._file:
            self._file = verdict
            self._send()

    def show_agent_hold(self, reason: str | None) -> None:
        if reason or self._agent:
            self._agent = _Line("agent", Status.HOLD, reason) if reason else None
            self._send()

    @property
    def _rival(self) -> str:
        return self._workspaces.options.rival

    def _send(self) -> None:
        line = self._agent or self._beside_rival(self._file_line() or self._suggestion)
        self._server.protocol.notify("aiLsp/status", asdict(line) | self._about_model())

    def _file_line(self) -> _Line | None:
        if not (self.is_idle and self._file):
            return None
        faults = [f"Line {it.place.line}: {it.message}" for it in self._file.findings[:1]]
        reason = "\n".join([self._file.reason, *faults, f"Ghost text: {self._suggestion.reason}"])
        return _Line("file", self._file.status, reason)

    def _beside_rival(self, line: _Line) -> _Line:
        if not self._rival:
            return line
        if self.has_verdict:
            line = replace(line, subject="own suggestion")
        elif line.state is Status.PASS and self._may_have_ghost_text:
            line = _Line("suggestion", "idle", line.reason)
        return replace(line, reason=f"{line.reason}\nSuggestions of {self._rival} are not checked.")

    def _about_model(self) -> dict[str, object]:
        """`remote` lists the uses for which code leaves the machine."""
        settings = self._workspaces.settings
        model = None if settings.gate_only else self._workspaces.model
        uses = {"ghost text": model and model.is_remote, "tasks": _tasks_are_remote(settings)}
        remote = [use for use, is_remote in uses.items() if is_remote]
        return {"model": model.description if model else "", "remote": remote}


def _beginning(suggestion: str) -> str:
    text = " ".join(suggestion.split())
    return text if len(text) <= _QUOTE_LENGTH else f"{text[:_QUOTE_LENGTH]}…"


def _tasks_are_remote(settings: Settings) -> bool:
    if settings.task_provider in ("none", "embedded"):
        return False
    try:
        return create_chat_model(settings).is_remote
    except ModelError:
        return False  # Nothing can be sent with such settings.
