"""The index of one workspace. Call it from the event loop's thread only.

Queries never wait: they answer from what has been read so far. A buffer that has changed is
absent until it is read again, so no query returns text that the user has removed.
"""

import asyncio
import contextlib
import itertools
import logging
import pickle
import sys
import time
from asyncio.subprocess import Process
from collections.abc import Iterator
from pathlib import Path

from ai_lsp.index.digest import MAX_FILE_SIZE, is_source
from ai_lsp.index.edits import RecentEdits
from ai_lsp.index.messages import HEADER_BYTES, Begin, Buffer, CatchUp, Read, encode
from ai_lsp.index.results import Continuation, Definition, Snippet
from ai_lsp.index.store import Store
from ai_lsp.settings.schema import Settings
from ai_lsp.system.privacy import why_private
from ai_lsp.system.processes import end, spawn

MAX_LINES = 1_500_000
_TYPING_PAUSE_SECONDS = 1.0
_SLICE_SECONDS = 0.001
_MOST_EARLY_DEATHS = 3

_log = logging.getLogger(__name__)


class WorkspaceIndex:
    def __init__(self, root: Path, settings: Settings, max_lines: int = MAX_LINES) -> None:
        self._begin = Begin(root, tuple(settings.exclude), max_lines)
        self._store, self._edits = Store(), RecentEdits()
        self._serials = itertools.count(1)
        self._buffers: dict[Path, Buffer] = {}
        self._unsent: set[Path] = set()
        self._admitted: set[Path] = set()
        self._waiting: dict[int, asyncio.Event] = {}
        self._pause: asyncio.TimerHandle | None = None
        self._reader: Process | None = None
        self._task: asyncio.Task[None] | None = None
        self._slice_end = 0.0
        self._early_deaths = 0

    def start(self) -> None:
        """Builds in the background, and then follows the disk."""
        if self._task is None:
            self._task = asyncio.create_task(self._run())
            self._task.add_done_callback(lambda _: self._release(sys.maxsize))

    async def ready(self) -> None:
        """Waits until the index matches the buffers and the disk as they are now."""
        self.start()
        if self._task and not self._task.done():
            number = next(self._serials)
            caught_up = self._waiting[number] = asyncio.Event()
            self._send_buffers()
            self._send(CatchUp(number))
            await caught_up.wait()

    async def close(self) -> None:
        if self._pause:
            self._pause.cancel()
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        self._clear()

    def update(self, path: Path, text: str) -> None:
        """An open buffer's text, which counts instead of the file's until `forget`."""
        old = self._text_of(path)
        if text == old or not is_source(path):
            return
        if old is not None and len(text) <= MAX_FILE_SIZE:
            self._edits.record(path, old, text)
        else:
            self._edits.forget(path)
        self._change(path, text)
        if old is None:
            self._send_buffers()

    def forget(self, path: Path) -> None:
        if self._text_of(path) is not None:
            self._edits.forget(path)
            self._change(path, None)
            self._send_buffers()

    def definitions(self, name: str, language: str | None = None) -> list[Definition]:
        return self._store.named(name, language)

    def with_role(self, role: str, beginning: str = "") -> list[Definition]:
        """The definitions that are, for instance, a "pytest fixture", and whose names begin so."""
        return self._store.with_role(role, beginning)

    def imports_of(self, name: str, into: Path) -> list[str]:
        """How other files import the name, written for `into`, the commonest first.

        If none does and just one module offers it, that import is given.
        """
        return self._store.imports_of(name, into)

    def continuations(
        self,
        line_prefix: str,
        language: str,
        previous_line: str | None = None,
        excluding: Path | None = None,
    ) -> list[Continuation]:
        """The longer lines that begin so, the likeliest first. Blank lines are never "previous".

        Where many hundreds do, only those after `previous_line` are found and counted.
        """
        return self._store.continuations(line_prefix, language, previous_line, excluding)

    def similar(self, text: str, language: str, excluding: Path | None = None) -> list[Snippet]:
        return self._store.similar(text, language, excluding)

    def recent_edits(self) -> list[Snippet]:
        """The lines typed lately in open buffers, as they are now, the newest first."""
        root, exclude, _ = self._begin
        return [
            each
            for each in self._edits.snippets(lambda path: self._text_of(path) or "")
            if each.path in self._admitted
            and not why_private(each.path, root, exclude, self._text_of(each.path) or "")
        ]

    def _text_of(self, path: Path) -> str | None:
        return self._buffers[path].text if path in self._buffers else None

    def _change(self, path: Path, text: str | None) -> None:
        self._buffers[path] = Buffer(path, text, next(self._serials))
        self._unsent.add(path)
        self._store.hide(path)
        if self._pause:
            self._pause.cancel()
        if self._reader:
            loop = asyncio.get_running_loop()
            self._pause = loop.call_later(_TYPING_PAUSE_SECONDS, self._send_buffers)

    def _send_buffers(self) -> None:
        while self._unsent:
            self._send(self._buffers[self._unsent.pop()])

    def _send(self, message: Begin | Buffer | CatchUp) -> None:
        """Tells the reader, if there is one. The next one is told everything anyway."""
        if self._reader and self._reader.stdin:
            self._reader.stdin.write(encode(message))

    async def _run(self) -> None:
        """Keeps a reader running, until several in a row have died before catching up."""
        while self._early_deaths < _MOST_EARLY_DEATHS:
            self._early_deaths += 1
            with contextlib.suppress(asyncio.IncompleteReadError, OSError):
                await self._follow_reader()
            _log.warning("The index's reader for %s has stopped.", self._begin.root)
            self._clear()

    async def _follow_reader(self) -> None:
        # -P keeps a workspace's own modules from being imported in place of ours.
        reader = self._reader = await spawn([sys.executable, "-P", "-m", "ai_lsp.index.reader"])
        assert reader.stdout
        try:
            self._send(self._begin)
            self._unsent.update(self._buffers)
            self._send_buffers()
            for number in (0, *self._waiting):
                self._send(CatchUp(number))
            while True:
                size = int.from_bytes(await reader.stdout.readexactly(HEADER_BYTES))
                await self._in_slices(
                    self._take(pickle.loads(await reader.stdout.readexactly(size)))
                )
        finally:
            self._reader = None
            # A full pipe would keep asyncio from ever seeing the end of the process.
            await asyncio.gather(end(reader), reader.stdout.read())

    def _take(self, message: Read | CatchUp) -> Iterator[None]:
        yield
        if isinstance(message, CatchUp):
            self._early_deaths = 0
            self._release(message.number)
            return
        path, digest, serial = message
        (self._admitted.add if digest else self._admitted.discard)(path)
        if serial == (self._buffers[path].serial if path in self._buffers else 0):
            if digest:
                yield from self._store.write(path, digest)
            else:
                self._store.hide(path)
        yield from self._store.erase_hidden()

    async def _in_slices(self, steps: Iterator[None]) -> None:
        for _ in steps:
            if time.monotonic() > self._slice_end:
                await asyncio.sleep(0)
                self._slice_end = time.monotonic() + _SLICE_SECONDS

    def _release(self, up_to: int) -> None:
        for number in [number for number in self._waiting if number <= up_to]:
            self._waiting.pop(number).set()

    def _clear(self) -> None:
        self._store.close()
        self._store = Store()
        self._admitted.clear()
