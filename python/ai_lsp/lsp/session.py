"""One running server, and the texts that it holds.

Before each question the server's texts are made those of the asking trial, in one step that cannot
be cancelled. So no trial ever sees another's overlay, and unchanged text is never sent twice.
"""

import asyncio
import itertools
import os
import sys
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding
from ai_lsp.lsp.connection import Connection, Json, RefusalError
from ai_lsp.lsp.disk import Change, Changes
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.server import Launch, Server
from ai_lsp.system.backoff import Backoff
from ai_lsp.system.processes import child_environment, spawn
from ai_lsp.system.programs import Programs

_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True},
    },
    "textDocument": {
        "diagnostic": {"dynamicRegistration": True},
        "publishDiagnostics": {"versionSupport": True, "tagSupport": {"valueSet": [1]}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "hover": {"contentFormat": ["plaintext"]},
        "completion": {},
        "signatureHelp": {},
    },
}
_PULL = "textDocument/diagnostic"
_OUTLINE = "textDocument/documentSymbol"
_EVENTS = {Change.CREATED: 1, Change.CHANGED: 2, Change.DISGUISED: 2, Change.DELETED: 3}
_AS_CREATED = {Change.CHANGED: _EVENTS[Change.CREATED]}
_ASK_AGAIN_CODES = (-32800, -32801, -32802)
_QUESTIONS_AT_ONCE = 8  # More would spend their time limit waiting in the server's queue.
_MAX_OPEN_FILES = 400


@dataclass
class _Open:
    text: str
    version: int


class Session:
    def __init__(self, server: Server, launch: Launch, view: PathMapper, timeout: float) -> None:
        self.server, self.view = server, view
        self.memo: dict[Path, str] = {}
        self.baselines: dict[Path, tuple[int, list[Finding]]] = {}  # Each with its revision.
        self.has_proved_itself = False
        self.error_messages: list[str] = []
        self._launch, self._timeout = launch, timeout
        self._open: dict[Path, _Open] = {}
        # One series for all files: ty takes a version that it has seen before for the same text.
        self._versions = itertools.count(1)
        self._slots = asyncio.Semaphore(_QUESTIONS_AT_ONCE)
        self._can_pull = False
        self._listeners: list[tuple[Path, asyncio.Queue[Json]]] = []

    async def start(self, backoff: Backoff, programs: Programs) -> None:
        """A failure, now or later, lengthens `backoff`; the first findings end it."""
        root = self.view.locate(self.server.project.root)
        environment = {
            **child_environment(),
            "PATH": programs.search_path(),
            **self._launch.environment,
        }
        environment = {name: value for name, value in environment.items() if value}
        folder = self._launch.folder or programs.working_folder(root)
        process = await spawn(self._launch.command, cwd=folder, env=environment, stderr=PIPE)
        self.backoff = backoff
        self.connection = Connection(self.server.title, process, self._listen, backoff.failed)
        try:
            await self._initialize(root)
        except BaseException:
            await self.connection.close()
            raise

    def uri(self, path: Path) -> str:
        return self.view.locate(path).as_uri()

    def path(self, uri: str) -> Path | None:
        parts = urlsplit(uri)
        if parts.scheme != "file":
            return None
        name = unquote(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path)
        has_drive = sys.platform == "win32" and name[2:3] == ":"
        return self.view.original(Path(name[1:] if has_drive else name))

    def holds(self, path: Path) -> bool:
        return path in self._open

    def text(self, path: Path) -> str:
        return self._open[path].text

    def mirror(
        self, unsaved: Mapping[Path, str | None], saved: Callable[[Path], str | None]
    ) -> None:
        """Drops whatever an earlier trial left, and shows the server this one's texts."""
        surplus = len(self._open) - _MAX_OPEN_FILES
        for index, path in enumerate(list(self._open)):
            if path not in unsaved:
                self.show(path, saved(path) if index >= surplus else None)
        for path, text in unsaved.items():
            self.show(path, text)

    def show(self, path: Path, text: str | None) -> None:
        held = self._open.get(path)
        if text is None:
            if self._open.pop(path, None):
                self._notify("didClose", path)
        elif held is None:
            held = self._open[path] = _Open(text, next(self._versions))
            language = self.server.language(path)
            content = self._with_preamble(path, text)
            self._notify("didOpen", path, languageId=language, version=held.version, text=content)
        elif held.text != text:
            self._change(path, text)

    def tell(self, changes: Changes) -> None:
        self.memo.clear()
        self.baselines.clear()
        # git and many editors remove a file before they write it, and the server may look then.
        kinds = _EVENTS | _AS_CREATED if self.server.remembers_absence else _EVENTS
        events = [{"uri": self.uri(path), "type": kinds[change]} for path, change in changes]
        self.connection.notify("workspace/didChangeWatchedFiles", {"changes": events})
        unshown = (p for p, change in changes if change is not Change.CHANGED or not self.holds(p))
        if reload := self.server.reload_request(unshown):
            self.connection.order(*reload)

    async def request(self, method: str, params: Json) -> Json:
        async with self._slots, self._deadline():
            while True:
                try:
                    return await self.connection.request(method, params)
                except RefusalError as error:
                    if error.code not in _ASK_AGAIN_CODES:
                        raise
                await asyncio.sleep(0.002)

    async def pull(self, path: Path) -> list[Json]:
        report = await self.request(_PULL, {"textDocument": {"uri": self.uri(path)}})
        if not report or report.get("kind") != "full":
            raise CheckerError(f"{self.server.title} gave no report on {path.name}.")
        return list(report["items"])

    async def pull_once(self, path: Path, text: str) -> list[Json]:
        """About a made-up file, which the next trial closes."""
        self.show(path, text)
        return await self.pull(path)

    async def pull_or_await(self, path: Path, quiet_seconds: float) -> list[Json]:
        """For a server that may only push. What it pushed before this call never counts."""
        # Once it has answered, it has taken in every text and has said whether it can be asked.
        with suppress(RefusalError):
            await self.request(_OUTLINE, {"textDocument": {"uri": self.uri(path)}})
        if self._can_pull:
            return await self.pull(path)
        reports = asyncio.Queue[Json]()
        self._listeners.append((path, reports))
        try:
            self._change(path, self._open[path].text)  # A new version calls for a new report.
            async with self._deadline():
                latest = await self.connection.unless_failed(reports.get())
                with suppress(TimeoutError):
                    while True:
                        latest = await asyncio.wait_for(reports.get(), quiet_seconds)
            return list(latest)
        finally:
            self._listeners.remove((path, reports))

    async def _initialize(self, root: Path) -> None:
        reply = await self.request(
            "initialize",
            {
                "processId": os.getpid(),
                "clientInfo": {"name": "ai-lsp"},
                "locale": "en",
                "rootUri": root.as_uri(),
                "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
                "capabilities": _CAPABILITIES,
                "initializationOptions": self._launch.options,
            },
        )
        self._can_pull |= bool(reply["capabilities"].get("diagnosticProvider"))
        for method, params in {"initialized": {}, **self._launch.initial_notifications}.items():
            self.connection.notify(method, params)

    @asynccontextmanager
    async def _deadline(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._timeout):
                yield
        except TimeoutError:
            self.connection.fail(f"{self.server.title} did not answer within {self._timeout} s.")
            raise CheckerError(self.connection.failure) from None

    def _listen(self, method: str, params: Json) -> Json:
        if method == "workspace/configuration":
            return [self._launch.configuration.get(item.get("section")) for item in params["items"]]
        if method == "client/registerCapability":
            self._can_pull |= any(entry["method"] == _PULL for entry in params["registrations"])
        if method == "window/showMessage" and params["type"] == 1:
            self.error_messages.append(params["message"])
        if method == "textDocument/publishDiagnostics" and self._listeners:
            self._deliver(params)
        return "{}" if method == "vscode/content" else None  # A schema, which we never fetch.

    def _deliver(self, report: Json) -> None:
        path = self.path(report["uri"])
        for awaited, reports in self._listeners:
            held = self._open.get(awaited)
            if awaited == path and held and report.get("version") in (None, held.version):
                reports.put_nowait(report["diagnostics"])

    def _change(self, path: Path, text: str) -> None:
        held = self._open[path] = _Open(text, next(self._versions))
        document = {"uri": self.uri(path), "version": held.version}
        changes = [{"text": self._with_preamble(path, text)}]
        self.connection.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": changes}
        )

    def _notify(self, event: str, path: Path, **fields: Json) -> None:
        document = {"uri": self.uri(path), **fields}
        self.connection.notify(f"textDocument/{event}", {"textDocument": document})

    def _with_preamble(self, path: Path, text: str) -> str:
        preamble = self.server.preamble(path)
        # A shebang is valid only on the first line.
        return preamble + ("//" + text[2:] if preamble and text.startswith("#!") else text)
