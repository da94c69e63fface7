"""Keeps an engine running: starts it on first use, notices its death or silence, and restarts it.

No call waits past its deadline. Loading goes on when its caller is cancelled, so that typing
cannot keep the model from ever starting. An idle engine is ended, which frees its memory.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from functools import partial
from math import ceil
from typing import Any, Protocol, TypeVar

from ai_lsp.domain.errors import ModelError
from ai_lsp.models.embedded import catalog
from ai_lsp.models.embedded.engine_process import EngineLostError, EngineProcess
from ai_lsp.settings.schema import Settings
from ai_lsp.system.backoff import Backoff

_Result = TypeVar("_Result")
_Events = AsyncGenerator[dict[str, Any]]
_MOST_THREADS = 8
# An engine that is silent for this share of the time limit is hung, and not just slow.
_HUNG_SHARE = 0.9


class Engine(Protocol):
    """llama.cpp's server, as far as we use it. Deadlines are on the event loop's clock."""

    @property
    def model_name(self) -> str: ...

    async def context_tokens(self, deadline: float) -> int: ...

    async def post(self, path: str, body: dict[str, Any], deadline: float) -> Any: ...

    def events(
        self, path: str, body: dict[str, Any], deadline: float
    ) -> AsyncGenerator[dict[str, Any]]: ...

    async def close(self) -> None: ...


class LocalEngine:
    def __init__(
        self, settings: Settings, backoff: Backoff | None = None, idle_seconds: float = 15 * 60
    ) -> None:
        self._settings = settings
        self._idle_seconds, self._awaiting = idle_seconds, 0
        self._unloading: asyncio.Task[None] | None = None
        self._backoff = backoff or Backoff()
        self._start: asyncio.Task[EngineProcess] | None = None
        self._waiting: asyncio.Future[Any] | None = None
        self._model: catalog.ModelFile | None = None
        # Summed over requests, because someone who types cancels each one before its deadline.
        self._silent_seconds = 0.0
        self._counted_until = 0.0

    @property
    def model_name(self) -> str:
        try:
            return (self._model or catalog.find_model(self._settings.model)).name
        except ModelError:
            return self._settings.model or "None downloaded yet"

    async def context_tokens(self, deadline: float) -> int:
        return (await self._running(deadline)).context_tokens

    async def post(self, path: str, body: dict[str, Any], deadline: float) -> Any:
        process = await self._running(deadline)
        return await self._watch(lambda: process.post(path, body), deadline)

    async def events(
        self, path: str, body: dict[str, Any], deadline: float
    ) -> AsyncGenerator[dict[str, Any]]:
        process = await self._running(deadline)
        events = process.events(path, body)
        event = await self._first_event(events, deadline)
        async with contextlib.aclosing(events):
            while event:
                self._note_answer()
                yield event
                event = await self._watch(lambda: anext(events, None), deadline)

    async def close(self) -> None:
        start, self._start = self._start, None
        waiting, self._waiting = self._waiting, None
        unloading, self._unloading = self._unloading, None
        self._silent_seconds = 0.0
        if unloading:
            unloading.cancel()
        if start:
            start.cancel()
            await asyncio.wait([start])
            if not start.cancelled() and not start.exception():
                await start.result().end()
        if waiting:
            await asyncio.wait([waiting])

    async def _first_event(self, events: _Events, deadline: float) -> dict[str, Any] | None:
        """Lets one request at a time wait inside the engine, which runs even abandoned ones.

        The others wait here, where cancelling is free, so fast typing builds no backlog.
        """
        while (ahead := self._waiting) and not ahead.done():
            await self._watch(partial(asyncio.wait, [ahead]), deadline)
        first: asyncio.Future[dict[str, Any] | None] = asyncio.ensure_future(anext(events, None))
        self._waiting = first
        try:
            return await self._watch(lambda: asyncio.shield(first), deadline)
        except BaseException:
            self._waiting = asyncio.create_task(self._abandon(first, events))
            raise

    async def _abandon(self, first: Awaitable[object], events: _Events) -> None:
        async with contextlib.aclosing(events):
            with contextlib.suppress(ModelError):  # The next request will meet the same fault.
                await first
                self._note_answer()

    async def _unload_when_idle(self, start: asyncio.Task[EngineProcess]) -> None:
        await asyncio.wait([start])
        await asyncio.sleep(self._idle_seconds)
        while self._awaiting:
            await asyncio.sleep(self._idle_seconds)
        self._unloading = None
        await self.close()

    def _note_answer(self) -> None:
        self._silent_seconds = 0.0
        self._backoff.succeeded()

    async def _running(self, deadline: float) -> EngineProcess:
        if self._start is None:
            if pause := self._backoff.remaining:
                raise ModelError(f"{self._backoff.cause} It restarts in {ceil(pause)} s.")
            self._model = catalog.find_model(self._settings.model)
            threads = self._settings.threads or _default_threads()
            self._start = asyncio.create_task(EngineProcess.start(self._model.path, threads))
        if self._unloading:
            self._unloading.cancel()
        self._unloading = asyncio.create_task(self._unload_when_idle(self._start))
        start = self._start
        if not start.done():
            await asyncio.wait([start], timeout=deadline - asyncio.get_running_loop().time())
        if not start.done():
            raise ModelError(f"The model {self.model_name} is still loading.")
        if start.cancelled():
            raise ModelError("The model was shut down.")
        try:
            return start.result()
        except ModelError as error:
            await self._give_up(start, error)
            raise

    async def _watch(self, step: Callable[[], Awaitable[_Result]], deadline: float) -> _Result:
        """Awaits one step of a request, and ends an engine that has died or hangs."""
        start, limit = self._start, self._settings.model_timeout
        hung_at = asyncio.get_running_loop().time() + limit - self._silent_seconds
        try:
            with self._counting_silence():
                async with asyncio.timeout_at(min(deadline, hung_at)):
                    return await step()
        except EngineLostError as error:
            await self._give_up(start, error)
            raise
        except TimeoutError:
            if self._silent_seconds < limit * _HUNG_SHARE:
                # It is working, and what it has read stays cached for the next request.
                raise ModelError(f"The model did not finish within {limit} s.") from None
        hung = ModelError(f"The model's engine hung: it gave no answer for {limit} s.")
        await self._give_up(start, hung)
        raise hung

    @contextlib.contextmanager
    def _counting_silence(self) -> Iterator[None]:
        began = time.monotonic()
        self._awaiting += 1
        try:
            yield
        finally:
            self._awaiting -= 1
            # Requests that wait side by side must not count the same seconds twice.
            now = time.monotonic()
            self._silent_seconds += now - max(began, self._counted_until)
            self._counted_until = now

    async def _give_up(self, start: asyncio.Task[EngineProcess] | None, error: ModelError) -> None:
        if start is self._start:  # Otherwise another request has seen this failure already.
            self._backoff.failed(str(error))
            await asyncio.shield(self.close())


def _default_threads() -> int:
    """The usable cores, less one for the editor and the checkers where there are enough."""
    cores = catalog.usable_cores()
    return min(cores - 1 if cores > 3 else cores, _MOST_THREADS)
