"""Asks a workspace's daemon, starting it if there is none. It never waits past its deadline."""

import contextlib
import json
import os
import signal
import socket
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.daemon.address import (
    LOOPBACK,
    Address,
    Message,
    build,
    encode_line,
    folder_for,
    log_file,
    read_address,
)
from ai_lsp.daemon.lock import POLL_SECONDS, locked
from ai_lsp.domain.errors import AiLspError

_ATTEMPTS = 3
_HUNG_SECONDS = 2  # A shorter wait for the greeting proves nothing.


class DaemonError(AiLspError):
    """A daemon that cannot start, is late, or failed at a request."""


def ask(root: Path, request: Message, *, program: Sequence[str], seconds: float) -> Message:
    """Returns the answer to a request. `program`, with the root appended, starts the daemon."""
    deadline = time.monotonic() + seconds
    try:
        folder = folder_for(root)
        for _ in range(_ATTEMPTS):
            channel = _open(folder, deadline) or _start([*program, str(root)], folder, deadline)
            # No reply means that the daemon died, or retired for being another version.
            if reply := channel.exchange(request):
                if "failure" in reply:
                    raise DaemonError(reply["failure"])
                return dict(reply["answer"])
    except TimeoutError as error:
        raise DaemonError(f"The checkers gave no answer within {seconds:g} seconds.") from error
    except OSError as error:
        raise DaemonError(f"Cannot reach the background process: {error}.") from error
    raise DaemonError(f"The background process keeps stopping. Its log is {log_file(folder)}.")


class _Channel:
    def __init__(self, address: Address, deadline: float) -> None:
        self._address, self._deadline = address, deadline
        if sys.platform == "win32" or isinstance(address.place, int):
            self._socket = socket.socket(socket.AF_INET)
        else:
            self._socket = socket.socket(socket.AF_UNIX)

    def connect(self) -> bool:
        """Connects, and returns whether the other side greets as our daemon."""
        place = self._address.place
        try:
            self._set_timeout()
            self._socket.connect((LOOPBACK, place) if isinstance(place, int) else place)
            if self._read_line().strip() == self._address.greeting.encode():
                return True
        except (ConnectionError, FileNotFoundError):
            pass
        except TimeoutError:
            self._socket.close()
            raise
        self._socket.close()
        return False

    def exchange(self, request: Message) -> Message | None:
        envelope = {"password": self._address.password, "build": build(), "request": request}
        with self._socket, contextlib.suppress(ConnectionError):
            self._set_timeout()
            self._socket.sendall(encode_line(envelope))
            if line := self._read_line():
                return dict(json.loads(line))
        return None

    def _read_line(self) -> bytes:
        """The next line; empty if the connection ends before the line does."""
        line = b""
        while not line.endswith(b"\n"):
            self._set_timeout()
            if not (chunk := self._socket.recv(65536)):
                return b""
            line += chunk
        return line

    def _set_timeout(self) -> None:
        self._socket.settimeout(max(self._deadline - time.monotonic(), POLL_SECONDS))


def _open(folder: Path, deadline: float) -> _Channel | None:
    if (address := read_address(folder)) is None:
        return None
    channel, began = _Channel(address, deadline), time.monotonic()
    try:
        return channel if channel.connect() else None
    except TimeoutError:
        if deadline - began > _HUNG_SECONDS:
            _kill_hung_daemon(address, folder)
        raise


def _kill_hung_daemon(address: Address, folder: Path) -> None:
    """Kills a daemon that does not even greet, or every later edit would be refused."""
    try:
        with locked(folder / "alive.lock", deadline=0):
            pass  # Nobody holds it, so the number may be another process's by now.
    except TimeoutError:
        with contextlib.suppress(OSError):
            os.kill(address.pid, getattr(signal, "SIGKILL", signal.SIGTERM))


def _start(command: list[str], folder: Path, deadline: float) -> _Channel:
    with locked(folder / "start.lock", deadline):
        if channel := _open(folder, deadline):
            return channel
        import subprocess

        from ai_lsp.system.processes import child_environment

        # The host waits for its pipes to close and may end the hook's process group.
        with log_file(folder).open("wb") as log:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=child_environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=sys.platform != "win32",
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
                | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        while not (channel := _open(folder, deadline)):
            if process.poll() is not None:
                stderr_tail = log_file(folder).read_text("utf-8", "replace").strip().split("\n")[-1]
                raise DaemonError(f"The background process could not start: {stderr_tail}")
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(POLL_SECONDS)
        return channel
