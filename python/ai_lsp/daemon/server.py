"""The daemon's side of the connection, and its life.

At most one runs for a workspace. It leaves when it is idle, when a client of another build calls,
or when its workspace or its address is deleted, and it answers the requests in hand first.
"""

import asyncio
import contextlib
import json
import logging
import os
import secrets
import signal
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from ai_lsp.daemon.address import (
    LOOPBACK,
    Address,
    Message,
    address_file,
    build,
    encode_line,
    folder_for,
    log_file,
    read_address,
)
from ai_lsp.daemon.lock import locked
from ai_lsp.domain.errors import AiLspError
from ai_lsp.system.files import write_atomically

IDLE_SECONDS = 15 * 60

_HANDOVER_SECONDS = 120
_REQUEST_SECONDS = 30
_MAX_REQUEST_BYTES = 256 * 1024 * 1024
_MAX_SOCKET_PATH_BYTES = 100  # macOS allows 104, Linux 108.
_log = logging.getLogger(__name__)


class Daemon:
    def __init__(
        self,
        root: Path,
        answer: Callable[[Message], Awaitable[Message]],
        *,
        idle_seconds: float = IDLE_SECONDS,
        has_unix_sockets: bool = sys.platform != "win32",
    ) -> None:
        self._root, self._answer, self._idle_seconds = root, answer, idle_seconds
        self._has_unix_sockets = has_unix_sockets
        self._folder = folder_for(root)
        self._address = Address("", os.getpid(), secrets.token_hex(), secrets.token_hex())
        self._connections: set[asyncio.Task[None]] = set()
        self._last_request = time.monotonic()
        self._stopping = asyncio.Event()

    async def serve(self) -> None:
        with contextlib.ExitStack() as cleanup:
            deadline = time.monotonic() + _HANDOVER_SECONDS
            cleanup.enter_context(locked(self._folder / "alive.lock", deadline))
            with contextlib.suppress(NotImplementedError):
                asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._stopping.set)
            listener = await self._listen(cleanup)
            published = encode_line({"format": 1, **self._address._asdict()})
            write_atomically(address_file(self._folder), published)
            while self._should_keep_running():
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._stopping.wait(), min(1, self._idle_seconds))
            self._begin_shutdown()
            listener.close()
            await asyncio.gather(*self._connections)

    async def _listen(self, cleanup: contextlib.ExitStack) -> asyncio.Server:
        if sys.platform == "win32" or not self._has_unix_sockets:
            listener = await asyncio.start_server(
                self._accept, LOOPBACK, 0, limit=_MAX_REQUEST_BYTES
            )
            self._address = self._address._replace(place=listener.sockets[0].getsockname()[1])
            return listener
        self._folder.chmod(0o700)
        path = self._folder / "socket"
        if len(os.fsencode(path)) > _MAX_SOCKET_PATH_BYTES:
            # Not $TMPDIR, which can be as long.
            short = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="ai-lsp-", dir="/tmp"))
            path = Path(short, "socket")
        listener = await asyncio.start_unix_server(self._accept, path, limit=_MAX_REQUEST_BYTES)
        cleanup.callback(path.unlink, missing_ok=True)
        path.chmod(0o600)
        self._address = self._address._replace(place=str(path))
        return listener

    def _should_keep_running(self) -> bool:
        is_idle = (
            not self._connections and time.monotonic() - self._last_request > self._idle_seconds
        )
        place = self._address.place
        can_be_found = read_address(self._folder) == self._address and (
            isinstance(place, int) or Path(place).exists()
        )
        return can_be_found and self._root.is_dir() and not is_idle and not self._stopping.is_set()

    def _begin_shutdown(self) -> None:
        self._stopping.set()
        if read_address(self._folder) == self._address:
            address_file(self._folder).unlink(missing_ok=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve_connection(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)

    async def _serve_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        # A caller that talks nonsense gets no reply, and the work for one that left stops.
        bad_request = (OSError, ValueError, KeyError, TypeError)
        with contextlib.closing(writer), contextlib.suppress(*bad_request):
            writer.write(self._address.greeting.encode() + b"\n")
            envelope = json.loads(await asyncio.wait_for(reader.readline(), _REQUEST_SECONDS))
            if not secrets.compare_digest(envelope["password"], self._address.password):
                return
            if envelope["build"] != build():
                self._begin_shutdown()
                return
            work = asyncio.create_task(self._reply(envelope["request"]))
            departure = asyncio.create_task(_until_closed(reader))
            departure.add_done_callback(lambda _: work.cancel())
            await asyncio.wait([work])
            departure.cancel()
            self._last_request = time.monotonic()
            if not work.cancelled():
                writer.write(encode_line(work.result()))
                await writer.drain()

    async def _reply(self, request: Message) -> Message:
        try:
            return {"answer": await self._answer(request)}
        except AiLspError as error:
            return {"failure": str(error)}
        except Exception as error:
            _log.exception("A request failed.")
            return {"failure": f"{error!r}. The details are in {log_file(self._folder)}."}


async def _until_closed(reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(OSError):
        await reader.read()
