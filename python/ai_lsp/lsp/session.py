"""One running server, and the texts that it holds.

Before each question the server's texts are made those of the asking trial, in one step that cannot
be cancelled. So no trial ever sees another's overlay, and unchanged text is never sent twice.
"""

import asyncio
import itertools
import os
import sys
from asyncio.subprocess import PIPE
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol
from urllib.parse import unquote, urlsplit

from ai_lsp.domain.errors import CheckerError
from ai_lsp.lsp.connection import Connection, Json, RefusalError
from ai_lsp.lsp.disk import Change, Changes
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.replies import is_serious
from ai_lsp.lsp.server import Diagnostics, Launch, Server
from ai_lsp.system.backoff import Backoff
from ai_lsp.system.platforms import IGNORES_CASE
from ai_lsp.system.processes import spawn
from ai_lsp.system.programs import Programs
from ai_lsp.system.walk import Listing

# How many times `checker_timeout` these may take.
STARTING = 6
WHOLE_PROJECT = 30

_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "window": {"workDoneProgress": True},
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
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
    },
    "experimental": {"serverStatusNotification": True},
}
_PULL = "textDocument/diagnostic"
_OUTLINE = "textDocument/documentSymbol"
_STATUS = "experimental/serverStatus"
_EVENTS = {Change.CREATED: 1, Change.CHANGED: 2, Change.DISGUISED: 2, Change.DELETED: 3}
_AS_CREATED = {Change.CHANGED: _EVENTS[Change.CREATED]}
_ASK_AGAIN_CODES = (-32800, -32801, -32802)
_STAND_IN = ".ai-lsp"  # Before an added extension, so that no real file is hidden.
_QUESTIONS_AT_ONCE = 8  # More would spend their time limit waiting in the server's queue.
_MAX_OPEN_FILES = 400
_PING_SECONDS = 2
_CANARY_PAUSE_SECONDS = 0.2


class Texts(Protocol):
    """The files as one trial sees them."""

    @property
    def unsaved(self) -> Mapping[Path, str | None]: ...

    @property
    def listing(self) -> Listing: ...

    def readable_text(self, path: Path) -> str | None: ...

    def preamble(self, path: Path) -> str: ...


@dataclass
class _Open:
    text: str
    preamble: str
    version: int


class Session:
    def __init__(self, server: Server, launch: Launch, view: PathMapper, timeout: float) -> None:
        self.view, self.launch = view, launch
        self.memo: dict[Path, str] = {}
        self.error_messages: list[str] = []
        self.trouble = ""
        self._server, self._timeout, self._time_factor = server, timeout, 1
        self._texts: Texts | None = None
        self._is_mirrored = False  # Whether the open files have those texts.
        self._open: dict[Path, _Open] = {}
        self._spellings: dict[str, str] = {}  # The name of each file that it has been shown.
        # One series for all files: ty takes a version that it has seen before for the same text.
        self._versions = itertools.count(1)
        self._slots = asyncio.Semaphore(_QUESTIONS_AT_ONCE)
        self._can_pull = False
        self._listeners: list[tuple[Path, asyncio.Queue[Json]]] = []
        self._gives_versions = False  # In the reports that it pushes.
        self._surroundings: dict[Path, object] = {}  # Of each file, when it was last reported on.
        self._news: set[Path] = set()  # Files that it may not have read again yet.
        self.overlooked: set[Path] = set()  # Files that it sees only while they are open.
        self._reports: dict[str, tuple[str, list[Json]]] = {}  # By URI, each with its result id.
        self._work: set[object] = set()  # The tokens of the progress that it is reporting.
        self._is_idle = asyncio.Event()
        self._is_idle.set()
        self._ready: set[Server] = set()
        self._readying = asyncio.Lock()

    async def start(self, backoff: Backoff, programs: Programs) -> None:
        """Starts the process. A failure lengthens `backoff`, and the first findings end it."""
        root = self.view.locate(self._server.folder)
        environment = self.launch.variables(PATH=programs.search_path())
        folder = self.launch.folder or programs.working_folder(root)
        process = await spawn(self.launch.command, cwd=folder, env=environment, stderr=PIPE)
        self.backoff = backoff
        self.connection = Connection(self._server.title, process, self._listen, backoff.failed)

    async def initialize(self) -> None:
        try:
            with self.longer_limit(STARTING):
                await self._initialize(self.view.locate(self._server.folder))
        except BaseException:
            await self.connection.close()
            raise

    def uri(self, path: Path) -> str:
        extension = self._server.added_extension(path)
        return self.view.locate(path).as_uri() + (extension and _STAND_IN + extension)

    def path(self, uri: str) -> Path | None:
        stem = uri.rpartition(".")[0]
        parts = urlsplit(stem.removesuffix(_STAND_IN) if stem.endswith(_STAND_IN) else uri)
        if parts.scheme != "file":
            return None
        name = unquote(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path)
        has_drive = sys.platform == "win32" and name[2:3] == ":"
        return self.view.original(Path(name[1:] if has_drive else name))

    def text(self, path: Path) -> str:
        return self._open[path].text

    def knows_in_other_case(self, path: Path) -> bool:
        return IGNORES_CASE and self._spellings.get(path.as_posix().lower(), path.name) != path.name

    def added_lines(self, path: Path) -> int:
        """How many lines of ours the server holds before the file's text."""
        return self._open[path].preamble.count("\n") if path in self._open else 0

    async def make_ready(
        self, server: Server, path: Path, texts: Texts, files: ProjectFiles
    ) -> None:
        """Makes the server hold `texts`, with the file open and its project loaded."""
        if server not in self._ready:
            async with self._readying:
                with self.longer_limit(STARTING):
                    if not self._ready:
                        listing = texts.listing
                        self.overlooked = await asyncio.to_thread(
                            server.overlooked, listing.files, listing.forced
                        )
                        await self._try_canary(server, path, texts, files)
                    if server not in self._ready:
                        self._mirror(texts, path)
                        await server.prepare(self, path, files)
                        self._ready.add(server)
        self._mirror(texts, path)

    def open(self, paths: Sequence[Path], *, blank_first: bool = False) -> None:
        """`blank_first` suits a server that reloads at each opening, but batches changes."""
        assert self._texts
        for path in paths if blank_first else ():
            if path not in self._open:
                self._show(path, "")
        for path in paths:
            self._show(path, self._texts.readable_text(path) or "")

    @contextmanager
    def closing_again(self) -> Iterator[None]:
        """Closes the files opened meanwhile, which cost memory and may see each other's names."""
        before = set(self._open)
        try:
            yield
        finally:
            for path in self._open.keys() - before:
                self._show(path, None)
            self._is_mirrored = False

    @contextmanager
    def longer_limit(self, factor: int) -> Iterator[None]:
        before, self._time_factor = self._time_factor, factor
        try:
            yield
        finally:
            self._time_factor = before

    def tell(self, changes: Changes) -> None:
        self.memo.clear()
        self._surroundings.clear()
        if self._texts:
            changed = (path for path, _ in changes)
            self.overlooked |= self._server.overlooked(changed, self._texts.listing.forced)
        if self._server.reads_disk_late:
            self._news.update(path for path, _ in changes if self._server.reads(path))
        self._is_mirrored = False
        # git and many editors remove a file before they write it, and the server may look then.
        kinds = _EVENTS | _AS_CREATED if self._server.remembers_absence else _EVENTS
        events = [{"uri": self.view.locate(p).as_uri(), "type": kinds[it]} for p, it in changes]
        self.connection.notify("workspace/didChangeWatchedFiles", {"changes": events})
        unshown = (
            p for p, change in changes if change is not Change.CHANGED or p not in self._open
        )
        if reload := self._server.reload_request(unshown):
            self.connection.order(*reload)

    def reload(self) -> None:
        """Has the server load its folder afresh. The open files stay."""
        folders = [{"uri": self.uri(self._server.folder), "name": self._server.folder.name}]
        for event in ({"removed": folders, "added": []}, {"removed": [], "added": folders}):
            self.connection.notify("workspace/didChangeWorkspaceFolders", {"event": event})

    async def request(self, method: str, params: Json) -> Json:
        async with self._slots, self._deadline(self._time_factor):
            while True:
                try:
                    return await self.connection.request(method, params)
                except RefusalError as error:
                    if error.code not in _ASK_AGAIN_CODES:
                        raise
                except asyncio.CancelledError:
                    if method in self._server.unstoppable_requests:
                        self._interrupt()
                    raise
                await asyncio.sleep(0.002)

    async def pull(self, path: Path) -> list[Json]:
        report = await self.request(_PULL, {"textDocument": {"uri": self.uri(path)}})
        if not report or "items" not in report:
            raise CheckerError(f"{self._server.title} gave no report on {path.name}.")
        return list(report["items"] or ())

    async def pull_once(self, path: Path, text: str) -> list[Json]:
        """About a made-up file, which the next trial closes."""
        self._show(path, text)
        return await self.pull(path)

    async def pull_workspace(self) -> Diagnostics:
        """The diagnostics of every file that has any. Only those that changed are sent again."""
        known = [{"uri": uri, "value": result} for uri, (result, _) in self._reports.items()]
        # The server holds the request open while nothing has changed, so something always has.
        known.append({"uri": self.uri(self._server.folder / "ai_lsp_gone.py"), "value": "0"})
        with self.longer_limit(WHOLE_PROJECT):
            reply = await self.request("workspace/diagnostic", {"previousResultIds": known})
        reports = {}
        for entry in reply["items"]:
            if entry["kind"] == "unchanged":
                reports[entry["uri"]] = self._reports[entry["uri"]]
            elif entry["items"]:
                serious = [item for item in entry["items"] if is_serious(item)]
                reports[entry["uri"]] = (entry["resultId"], serious)
        self._reports = reports
        return {path: items for uri, (_, items) in reports.items() if (path := self.path(uri))}

    async def until_idle(self) -> None:
        """Waits for the end of the work that the server reports, such as loading a project.

        A server that takes too long is left to go on, or a large project would never load.
        """
        try:
            async with asyncio.timeout(self._timeout * STARTING):
                await self.connection.unless_failed(self._is_idle.wait())
        except TimeoutError:
            cause = f"{self._server.title} did not finish loading {self._within(STARTING)}"
            raise CheckerError(cause) from None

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
            self._call_for_report(path)
            async with self._deadline(self._time_factor):
                latest = await self.connection.unless_failed(reports.get())
                with suppress(TimeoutError):
                    while True:
                        latest = await asyncio.wait_for(reports.get(), quiet_seconds)
            return list(latest)
        finally:
            self._listeners.remove((path, reports))

    def _call_for_report(self, path: Path) -> None:
        """Gives the file a new version.

        If other files have changed, it is opened anew, since clangd would first report from what
        it has cached. Only versions tell that report from the empty one that a closing brings.
        """
        assert self._texts
        held, unsaved = self._open[path], self._texts.unsaved
        others = {
            file: unsaved[file] for file in filter(self._server.reads, unsaved.keys() - {path})
        }
        if self._gives_versions and self._surroundings.get(path) != others:
            self._show(path, None)
            self._show(path, held.text)
        else:
            self._change(path, held.text, held.preamble, wantDiagnostics=True, forceRebuild=True)
        self._surroundings[path] = others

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
                "initializationOptions": self.launch.options,
            },
        )
        self._can_pull |= bool(reply["capabilities"].get("diagnosticProvider"))
        for method, params in {"initialized": {}, **self.launch.initial_notifications}.items():
            self.connection.notify(method, params)

    async def _try_canary(
        self, server: Server, path: Path, texts: Texts, files: ProjectFiles
    ) -> None:
        """A server that is still loading, or that leaves the file out, calls it clean."""
        self._mirror(texts, path)
        self._is_mirrored = False
        self._show(path, server.canary(self.text(path)))
        loop = asyncio.get_running_loop()
        deadline = loop.time() + self._timeout * STARTING
        while not any(map(is_serious, await server.diagnostics(self, path, files))):
            if not server.answers_early:
                await server.prepare(self, path, files)  # It may know the cause.
                raise CheckerError(f"{server.title} does not check {path}. See its settings.")
            if loop.time() > deadline:
                self.connection.fail(
                    f"{server.title} reported nothing about a broken {path.name} "
                    f"{self._within(STARTING)}"
                )
                raise CheckerError(self.connection.failure)
            await asyncio.sleep(_CANARY_PAUSE_SECONDS)
        if server.answers_early:
            await self.until_idle()  # By now it has said whether it is loading.

    def _interrupt(self) -> None:
        """A new version of any text makes a server drop the work that it has begun."""
        if self._open:
            path, held = min(self._open.items(), key=lambda entry: len(entry[1].text))
            self._change(path, held.text, held.preamble)

    def _mirror(self, texts: Texts, asked: Path) -> None:
        """Drops whatever an earlier trial left, and shows the server this one's texts."""
        if self._texts is not texts or not self._is_mirrored:
            self._texts, self._is_mirrored = texts, True
            surplus = len(self._open) - _MAX_OPEN_FILES
            for index, path in enumerate(list(self._open)):
                is_kept = index >= surplus or path in texts.unsaved or path in self.overlooked
                self._show(path, self._text_for(path, texts) if is_kept else None)
            for path in (
                *filter(self._server.reads, texts.unsaved),
                *self._news,
                *self.overlooked,
            ):
                self._show(path, self._text_for(path, texts))
            self._news.clear()
        self._show(asked, texts.readable_text(asked) or "")

    def _text_for(self, path: Path, texts: Texts) -> str | None:
        text = texts.readable_text(path)
        is_only_on_disk = text is None and self.view.locate(path).exists()
        return self._server.deleted_text if is_only_on_disk else text

    def _show(self, path: Path, text: str | None) -> None:
        if text is None:
            if self._open.pop(path, None):
                self._notify("didClose", path)
            return
        held = self._open.get(path)
        preamble = self._texts.preamble(path) if self._texts else ""
        if held is None:
            held = self._open[path] = _Open(text, preamble, next(self._versions))
            self._spellings[path.as_posix().lower()] = path.name
            language = self._server.language(path)
            content = self._server.content(path, preamble, text)
            self._notify("didOpen", path, languageId=language, version=held.version, text=content)
        elif (held.text, held.preamble) != (text, preamble):
            self._change(path, text, preamble)

    @asynccontextmanager
    async def _deadline(self, factor: int) -> AsyncIterator[None]:
        """A late question is withdrawn. The server is given up only if it answers nothing."""
        try:
            async with asyncio.timeout(self._timeout * factor):
                yield
        except TimeoutError:
            cause = f"{self._server.title} did not answer {self._within(factor)}"
            if not self._ready or not await self._is_alive():
                self.connection.fail(cause)
            raise CheckerError(cause) from None

    async def _is_alive(self) -> bool:
        try:
            await asyncio.wait_for(self.connection.request("$/ping", {}), _PING_SECONDS)
        except (TimeoutError, CheckerError) as error:
            return isinstance(error, RefusalError)  # Any reply will do.
        return True

    def _within(self, factor: int) -> str:
        times = f"{factor} times " if factor > 1 else ""
        return f"within {self._timeout * factor} s ({times}the setting `checker_timeout`)."

    def _listen(self, method: str, params: Json) -> Json:
        if method == "workspace/configuration":
            return [self._configuration(item.get("section") or "") for item in params["items"]]
        if method == "client/registerCapability":
            self._can_pull |= any(entry["method"] == _PULL for entry in params["registrations"])
        if method == "window/showMessage" and params["type"] == 1:
            self.error_messages.append(params["message"])
        if method == "$/progress":
            self._note_progress(params["token"], params["value"].get("kind"))
        if method == _STATUS:
            self.trouble = "" if params["health"] == "ok" else params.get("message") or ""
            self._note_progress(_STATUS, "end" if params["quiescent"] else "begin")
        if method == "textDocument/publishDiagnostics" and self._listeners:
            self._deliver(params)
        return "{}" if method == "vscode/content" else None  # A schema, which we never fetch.

    def _configuration(self, section: str) -> Json:
        """A section such as `a.b` may also be the key `b` of the section `a`."""
        found: Json = self.launch.configuration
        if section in found:
            return found[section]
        for key in filter(None, section.split(".")):
            found = found.get(key) if isinstance(found, Mapping) else None
        return found

    def _deliver(self, report: Json) -> None:
        path, version = self.path(report["uri"]), report.get("version")
        self._gives_versions |= version is not None
        for awaited, reports in self._listeners:
            held = self._open.get(awaited)
            if awaited == path and held and (version == held.version or not self._gives_versions):
                reports.put_nowait(report["diagnostics"])

    def _note_progress(self, token: object, kind: str | None) -> None:
        if kind == "begin":
            self._work.add(token)
            self._is_idle.clear()
        elif kind == "end":
            self._work.discard(token)
            if not self._work:
                self._is_idle.set()

    def _change(self, path: Path, text: str, preamble: str, **demands: bool) -> None:
        """`demands` are clangd's, which ignores a text that it knows. Others overlook them."""
        held = self._open[path] = _Open(text, preamble, next(self._versions))
        document = {"uri": self.uri(path), "version": held.version}
        changes = [{"text": self._server.content(path, preamble, text)}]
        self.connection.notify(
            "textDocument/didChange",
            {"textDocument": document, "contentChanges": changes, **demands},
        )

    def _notify(self, event: str, path: Path, **fields: Json) -> None:
        document = {"uri": self.uri(path), **fields}
        self.connection.notify(f"textDocument/{event}", {"textDocument": document})
