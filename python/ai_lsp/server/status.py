"""What the status bar says. Every state comes with a reason.

It tells of one subject at a time: an outside agent's held edit, else the suggestion in play, else
the active file. So a PASS never seems to vouch for text that the gate has not seen.
"""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Literal

from pygls.lsp.server import LanguageServer

from ai_lsp.domain.errors import AiLspError, ModelError
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.models.providers import create_chat_model
from ai_lsp.server.background import Background
from ai_lsp.server.documents import Document, Documents
from ai_lsp.server.workspaces import Workspaces
from ai_lsp.settings.schema import Settings

State = Status | Literal["working", "idle", "off", "error"]

_QUOTE_LENGTH = 24
# Long enough that the checker is left to ghost text while someone types.
_PAUSE_SECONDS = 0.6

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
        """Whether a suggestion's verdict, or the failure to get one, is on show."""
        return isinstance(self._suggestion.state, Status) or self._suggestion.state == "error"

    @property
    def is_idle(self) -> bool:
        return self._suggestion.state == "idle"

    @property
    def is_working(self) -> bool:
        return self._suggestion.state == "working"

    def show(self, state: State, reason: str, suggestion: str = "") -> None:
        """Shows the state of ghost text."""
        if state == "working":
            self._agent = None
        elif reason != self._suggestion.reason:
            _log.info("%s: %s", state, reason)
        self._suggestion = _Line(
            "suggestion", state, reason, _beginning(suggestion) if self._other_tool else ""
        )
        self._send()
        if self.is_idle:
            self.on_idle()

    def expect_ghost_text(self, *, is_expected: bool) -> None:
        """Notes that the editor asked for a suggestion, so another tool's may be on screen."""
        before, self._may_have_ghost_text = self._may_have_ghost_text, is_expected
        if self._other_tool and before != is_expected:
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
    def _other_tool(self) -> str:
        return self._workspaces.options.other_tool

    def _send(self) -> None:
        line = self._agent or self._beside_other_tool(self._file_line() or self._suggestion)
        self._server.protocol.notify("aiLsp/status", asdict(line) | self._about_model())

    def _file_line(self) -> _Line | None:
        if not (self.is_idle and self._file):
            return None
        faults = [f"Line {it.place.line}: {it.message}" for it in self._file.findings[:1]]
        reason = "\n".join([self._file.reason, *faults, f"Ghost text: {self._suggestion.reason}"])
        return _Line("file", self._file.status, reason)

    def _beside_other_tool(self, line: _Line) -> _Line:
        """Keeps a verdict from seeming to be about another tool's suggestion."""
        if not self._other_tool:
            return line
        if self.has_verdict:
            line = replace(line, subject="own suggestion")
        elif line.state is Status.PASS and self._may_have_ghost_text:
            line = _Line("suggestion", "idle", line.reason)
        return replace(
            line, reason=f"{line.reason}\nSuggestions of {self._other_tool} are not checked."
        )

    def _about_model(self) -> dict[str, object]:
        """The model's name, and in `remote` the uses for which code leaves the machine."""
        settings = self._workspaces.settings
        model = None if settings.gate_only else self._workspaces.model
        uses = {"ghost text": model and model.is_remote, "tasks": _tasks_are_remote(settings)}
        remote = [use for use, is_remote in uses.items() if is_remote]
        return {"model": model.description if model else "", "remote": remote}


class ActiveFileStatus:
    """Judges the active file whenever ghost text is idle, and shows the verdict."""

    def __init__(
        self,
        workspaces: Workspaces,
        documents: Documents,
        status: StatusBar,
        background: Background,
    ) -> None:
        self._documents = documents
        self._workspaces, self._status, self._background = workspaces, status, background
        self._document: Document | None = None
        self._judging: asyncio.Task[None] | None = None
        self._is_current = False
        status.on_idle = self._judge_soon

    def follow(self, document: Document | None) -> None:
        """Judges anew, because the active document or something that it depends on changed."""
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
        from ai_lsp.server.file_state import judge_open_file

        try:
            folder = self._workspaces.folder(self._workspaces.root_of(document.path))
            verdict = await judge_open_file(folder, document, self._documents.files())
        except AiLspError as error:
            verdict = Verdict(Status.UNCHECKED, (str(error),))
        self._is_current = True
        self._status.show_file(verdict)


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
