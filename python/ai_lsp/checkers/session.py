"""One running server, and the texts that it holds.

Before each question the server's texts are made those of the asking trial, in one step that cannot
be cancelled. So no trial ever sees another's overlay, and unchanged text is never sent twice.
"""

import asyncio
import itertools
import os
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.checkers.connection import Connection, Json, RefusalError
from ai_lsp.checkers.disk import Change
from ai_lsp.checkers.servers.base import Launch, Server
from ai_lsp.domain.errors import CheckerError
from ai_lsp.system.processes import child_environment, spawn

_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "workspace": {
        "configuration": True,
        "workspaceFolders": True,
        "didChangeWatchedFiles": {"dynamicRegistration": True, "relativePatternSupport": True},
    },
    "textDocument": {
        "diagnostic": {"dynamicRegistration": True},
        "publishDiagnostics": {"versionSupport": True},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "hover": {"contentFormat": ["plaintext"]},
        "completion": {},
        "signatureHelp": {},
    },
}
_PULL = "textDocument/diagnostic"
_ASK_AGAIN_CODES = (-32800, -32801, -32802)
_QUESTIONS_AT_ONCE = 8  # More would spend their time limit waiting in the server's queue.
_MAX_OPEN_FILES = 400


@dataclass
class _Open:
    text: str
    version: int


class Session:
    def __init__(self, server: Server, launch: Launch, timeout: float) -> None:
        self.server = server
        self._launch, self._timeout = launch, timeout
        self._open: dict[Path, _Open] = {}
        # One series for all files: ty takes a version that it has seen before for the same text.
        self._versions = itertools.count(1)
        self._slots = asyncio.Semaphore(_QUESTIONS_AT_ONCE)
        self._can_pull = True
        self._pushed: dict[Path, list[asyncio.Queue[Json]]] = {}

    async def start(self, on_failure: Callable[[str], None]) -> None:
        root, title = self.server.project.root, self.server.title
        environment = child_environment() | dict(self._launch.environment)
        try:
            process = await spawn(
                self._launch.command,
                cwd=root,
                env={name: value for name, value in environment.items() if value},
                stderr=PIPE,
            )
        except OSError as error:
            raise CheckerError(
                f"Cannot start {self._launch.command[0]}: {error.strerror}. Run `ai-lsp doctor`."
            ) from error
        self.connection = Connection(title, process, self._listen, on_failure)
        try:
            await self._initialize(root)
        except BaseException:
            await self.connection.close()
            raise

    def uri(self, path: Path) -> str:
        return path.as_uri()

    def path(self, uri: str) -> Path | None:
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        parts = urlsplit(uri)
        host = f"//{parts.netloc}" if parts.netloc else ""
        return Path(url2pathname(host + parts.path)) if parts.scheme == "file" else None

    def holds(self, path: Path) -> bool:
        return path in self._open

    def mirror(
        self, unsaved: Mapping[Path, str | None], text: Callable[[Path], str | None]
    ) -> None:
        """Drops whatever an earlier trial left, and shows the server this one's texts."""
        wanted = {path: text for path, text in unsaved.items() if self.server.reads(path)}
        surplus = len(self._open) - _MAX_OPEN_FILES
        for index, path in enumerate(list(self._open)):
            if path not in wanted:
                self.show(path, text(path) if index >= surplus else None)
        for path, content in wanted.items():
            self.show(path, "" if content is None and path.exists() else content)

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

    def tell(self, changes: Mapping[Path, Change]) -> None:
        events = [{"uri": self.uri(path), "type": kind} for path, kind in changes.items()]
        self.connection.notify("workspace/didChangeWatchedFiles", {"changes": events})

    async def request(self, method: str, params: Json) -> Json:
        async with self._slots, self._deadline():
            while True:
                try:
                    return await self.connection.request(method, params)
                except RefusalError as error:
                    if error.code not in _ASK_AGAIN_CODES:
                        raise
                await asyncio.sleep(0.002)

    async def diagnostics(self, path: Path) -> list[Json]:
        if not self._can_pull:
            async with self._slots, self._deadline():
                return await self._pushed_diagnostics(path)
        report = await self.request(_PULL, {"textDocument": {"uri": self.uri(path)}})
        if not report or report.get("kind") != "full":
            raise CheckerError(f"{self.server.title} gave no report on {path.name}.")
        return list(report["items"])

    async def _initialize(self, root: Path) -> None:
        reply = await self.request(
            "initialize",
            {
                "processId": os.getpid(),
                "clientInfo": {"name": "ai-lsp"},
                "locale": "en",
                "rootUri": self.uri(root),
                "workspaceFolders": [{"uri": self.uri(root), "name": root.name}],
                "capabilities": _CAPABILITIES,
                "initializationOptions": self._launch.options,
            },
        )
        self._can_pull |= bool(reply["capabilities"].get("diagnosticProvider"))
        self.connection.notify("initialized", {})

    async def _pushed_diagnostics(self, path: Path) -> list[Json]:
        raise CheckerError(f"{self.server.title} cannot be asked for its findings.")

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
        return None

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
