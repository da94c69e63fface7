"""Carries the ports that the user allowed into a sandbox that has a network of its own.

A script inside listens on each and hands the sockets out. The sandbox never holds a socket of
the real network, and cannot choose where a connection goes.
"""

import asyncio
import contextlib
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from ai_lsp.languages.toolchain import script_command
from ai_lsp.task.sandbox.confinement import Confined

_MAX_SOCKETS = 250


@contextlib.asynccontextmanager
async def forwarding(ports: Sequence[int]) -> AsyncIterator[Confined]:
    """Yields what to put before the command, inside the sandbox."""
    if not ports:
        yield [], ()
        return
    ours, theirs = socket.socketpair()
    with ours, theirs:
        script = script_command(Path(__file__).with_name("listener.py"))
        arguments = (str(theirs.fileno()), ",".join(map(str, set(ports))))
        serving = asyncio.create_task(_serve(ours))
        try:
            yield [*script, *arguments], (theirs.fileno(),)
        finally:
            serving.cancel()
            await asyncio.gather(serving, return_exceptions=True)


async def _serve(channel: socket.socket) -> None:
    loop, arrived = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor := channel.fileno(), arrived.set)
    try:
        await arrived.wait()
    finally:
        loop.remove_reader(descriptor)
    with contextlib.ExitStack() as stack:
        received: list[int] = []
        if sys.platform != "win32":
            received = socket.recv_fds(channel, 1, _MAX_SOCKETS)[1]
        listeners = [stack.enter_context(socket.socket(fileno=one)) for one in received]
        async with asyncio.TaskGroup() as group:
            for listener in listeners:
                group.create_task(_accept(listener, group))


async def _accept(listener: socket.socket, group: asyncio.TaskGroup) -> None:
    listener.setblocking(False)
    while True:
        inside, _ = await asyncio.get_running_loop().sock_accept(listener)
        group.create_task(_relay(inside, listener.getsockname()[1]))


async def _relay(inside: socket.socket, port: int) -> None:
    with inside, contextlib.suppress(OSError), contextlib.ExitStack() as stack:
        reader, writer = await asyncio.open_connection("localhost", port)
        stack.callback(writer.close)
        inner_reader, inner_writer = await asyncio.open_connection(sock=inside.dup())
        stack.callback(inner_writer.close)
        await asyncio.gather(_forward(reader, inner_writer), _forward(inner_reader, writer))


async def _forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.close()
