"""JSON-RPC with a language server on its standard streams.

Sending never waits, so a cancelled caller cannot leave half a message behind. Messages stay plain
dictionaries: importing and building typed ones would cost more than a whole check.
"""

import asyncio
import itertools
import json
from asyncio.subprocess import Process
from collections.abc import Callable, Coroutine
from typing import Any

from ai_lsp.domain.errors import CheckerError
from ai_lsp.system.processes import end

Json = Any

_STDERR_TAIL_BYTES = 2000


class RefusalError(CheckerError):
    """An error reply from a server that is still alive."""

    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class Connection:
    """`listen` takes the server's notifications and requests, and returns any reply."""

    def __init__(
        self,
        name: str,
        process: Process,
        listen: Callable[[str, Json], Json],
        on_failure: Callable[[str], None],
    ) -> None:
        self.name = name
        self.failure = ""
        self._process, self._listen, self._on_failure = process, listen, on_failure
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Json]] = {}
        self._stderr_tail = b""
        self._stopped: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._log_reader = asyncio.create_task(self._read_log())
        self._reader = asyncio.create_task(self._read())

    @property
    def pid(self) -> int:
        return self._process.pid

    def notify(self, method: str, params: Json) -> None:
        self._send({"method": method, "params": params})

    def order(self, method: str, params: Json) -> None:
        """A request whose reply nobody needs."""
        self._send({"id": next(self._ids), "method": method, "params": params})

    async def request(self, method: str, params: Json) -> Json:
        if self.failure:
            raise CheckerError(self.failure)
        number = next(self._ids)
        future = self._pending[number] = asyncio.get_running_loop().create_future()
        self._send({"id": number, "method": method, "params": params})
        try:
            reply = await future
        except asyncio.CancelledError:
            self.notify("$/cancelRequest", {"id": number})
            raise
        finally:
            del self._pending[number]
        if reply is None:
            raise CheckerError(self.failure)
        if error := reply.get("error"):
            cause = str(error.get("message")).partition("\n")[0]
            raise RefusalError(f"{self.name} failed on {method}: {cause}", error.get("code", 0))
        return reply.get("result")

    async def unless_failed(self, waiting: Coroutine[Any, Any, Json]) -> Json:
        task = asyncio.create_task(waiting)
        try:
            await asyncio.wait([task, self._stopped], return_when=asyncio.FIRST_COMPLETED)
            if self.failure:
                raise CheckerError(self.failure)
            return task.result()
        finally:
            task.cancel()

    def fail(self, cause: str) -> None:
        """Gives the server up, and tells everyone who waits for it why."""
        if not self.failure:
            self._stop(cause)
            self._on_failure(cause)

    async def close(self) -> None:
        self._stop(self.failure or f"{self.name} was shut down.")
        await asyncio.wait([self._ending])

    def _stop(self, cause: str) -> None:
        if self.failure:
            return
        self.failure = cause
        self._stopped.set_result(None)
        self._ending = asyncio.create_task(self._end())
        for future in self._pending.values():
            if not future.done():
                future.set_result(None)

    async def _end(self) -> None:
        await end(self._process)
        for task in (self._reader, self._log_reader):
            task.cancel()
        await asyncio.wait([self._reader, self._log_reader])

    def _send(self, message: Json) -> None:
        stream = self._process.stdin
        if self.failure or stream is None or stream.is_closing():
            return
        # Half a surrogate pair becomes `?`, which is as long and which every server accepts.
        body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode(
            errors="replace"
        )
        stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    async def _read(self) -> None:
        assert self._process.stdout
        try:
            while True:
                self._receive(await _read_message(self._process.stdout))
        except (EOFError, OSError):
            await asyncio.wait([self._log_reader], timeout=1)
            self.fail(f"{self.name} stopped unexpectedly{self._explanation()}")
        except (ValueError, LookupError, TypeError, AttributeError, asyncio.LimitOverrunError):
            self.fail(f"{self.name} sent something that is not the Language Server Protocol.")
        except RecursionError:
            self.fail(f"{self.name} answered about a file that is nested too deeply to be read.")
        while await self._process.stdout.read(65536):  # A full pipe would keep it from ending.
            pass

    def _receive(self, message: Json) -> None:
        if "method" in message:
            result = self._listen(message["method"], message.get("params"))
            if "id" in message:
                self._send({"id": message["id"], "result": result})
        elif (future := self._pending.get(message.get("id"))) and not future.done():
            future.set_result(message)

    async def _read_log(self) -> None:
        while self._process.stderr and (chunk := await self._process.stderr.read(65536)):
            self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_TAIL_BYTES:]

    def _explanation(self) -> str:
        lines = self._stderr_tail.decode(errors="replace").strip().splitlines()
        telling = [line for line in lines if "error" in line.lower() or "panic" in line] or [
            line for line in lines if " INFO " not in line
        ]
        return f": {telling[-1].strip()[:300]}" if telling else "."


async def _read_message(stream: asyncio.StreamReader) -> Json:
    head = (await stream.readuntil(b"\r\n\r\n")).lower()
    length = int(head.partition(b"content-length:")[2].partition(b"\r\n")[0])
    return json.loads((await stream.readexactly(length)).decode(errors="replace"))
