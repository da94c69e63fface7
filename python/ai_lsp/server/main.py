"""Runs the server until the editor leaves, by any way, and then ends every child process."""

import asyncio
import contextlib
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from typing import BinaryIO, NoReturn

from lsprotocol import types
from pygls.io_ import StdinAsyncReader, StdoutWriter, run_async

from ai_lsp.server.editor import Editor
from ai_lsp.server.protocol import create_language_server
from ai_lsp.server.routes import add_routes

_SECONDS_TO_CLOSE = 5


async def serve(
    flags: Mapping[str, object], register: Callable[[Editor], None] = add_routes
) -> NoReturn:
    logging.basicConfig(format="%(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("ai_lsp").setLevel(logging.INFO)
    # pygls logs whole messages when they fail, and messages hold the user's code.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)

    incoming, outgoing = _take_standard_streams()
    server = create_language_server()
    editor = Editor(server, flags)
    register(editor)
    server.protocol.set_writer(StdoutWriter(outgoing))
    reading = asyncio.create_task(
        run_async(
            threading.Event(),
            StdinAsyncReader(incoming),
            server.protocol,
            error_handler=server.report_server_error,
        )
    )
    server.protocol.fm.builtin_features[types.EXIT] = lambda *_: reading.cancel()
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, reading.cancel)
    await asyncio.wait([reading])
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(editor.close(), _SECONDS_TO_CLOSE)
    # A normal exit would wait for the thread that is blocked on standard input.
    os._exit(0)


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps the editor's pipes from every library and child.

    A stray `print` would break the protocol. On Windows, a library or child that so much as looks
    at standard input waits for our pending read, and so for the editor's next message.
    """
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return streams
