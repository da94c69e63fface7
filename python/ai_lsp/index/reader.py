"""The child process that walks, watches and parses, at a low priority.

It alone decides which files enter the index. It leaves when its input closes.
"""

import contextlib
import os
import pickle
import queue
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import psutil

from ai_lsp.domain.errors import InputError
from ai_lsp.index.digest import MAX_FILE_SIZE, Digest, digest, is_source
from ai_lsp.index.messages import HEADER_BYTES, Begin, Buffer, CatchUp, Read, encode
from ai_lsp.index.watcher import Watcher
from ai_lsp.system.files import read_text
from ai_lsp.system.privacy import why_private
from ai_lsp.system.walk import Walker, stamp_of

# Long lines count as several, so that the cap on lines also bounds memory.
_CHARACTERS_A_LINE = 50
_DISK_CHANGED = object()


class Reader:
    def __init__(self, begin: Begin, send: Callable[[Read | CatchUp], None]) -> None:
        self.inbox = queue.SimpleQueue[object]()
        self._root, self._exclude, self._room = begin
        self._send = send
        self._walker = Walker(self._root, is_source, reads_info_exclude=True)
        self._watcher = Watcher(lambda: self.inbox.put(_DISK_CHANGED))
        self._buffers: dict[Path, Buffer] = {}
        self._listed: dict[Path, object] = {}  # With a value that changes when the file does.
        self._pending: dict[Path, None] = {}  # The last is read first.
        self._costs: dict[Path, int] = {}
        self._without_room: set[Path] = set()

    def run(self) -> None:
        self._sweep()
        catch_up, is_stale = None, False
        while True:
            while not self.inbox.empty() or not (self._pending or is_stale or catch_up):
                message = self.inbox.get()
                if isinstance(message, Buffer):
                    self._buffers[message.path] = message
                    self._pending.pop(message.path, None)
                    self._pending[message.path] = None
                else:
                    is_stale = True
                    catch_up = message if isinstance(message, CatchUp) else catch_up
            if self._pending:
                self._read(self._pending.popitem()[0])
            elif is_stale:
                is_stale = False
                self._sweep()
            elif catch_up:
                self._send(catch_up)
                catch_up = None

    def _sweep(self) -> None:
        listing = self._walker.walk()
        self._watcher.follow(listing.folders)
        listed: dict[Path, object] = {path: _version(path) for path in listing.files}
        for path, buffer in self._buffers.items():
            if buffer.text is not None and self._walker.keeps(path):
                listed[path] = path.is_symlink()
        gone = [path for path in self._listed if path not in listed]
        changed = [
            path
            for path, version in listed.items()
            if version != self._listed.get(path) or (gone and path in self._without_room)
        ]
        self._listed = listed
        # What is gone makes room first; then the shallowest files get it.
        self._pending |= dict.fromkeys(reversed(gone + changed))

    def _read(self, path: Path) -> None:
        buffer = self._buffers.get(path) or Buffer(path, None, 0)
        self._room += self._costs.pop(path, 0)
        self._without_room.discard(path)
        if buffer.text is not None and self._walker.keeps(path):
            self._listed[path] = path.is_symlink()
        found = self._digest(path, buffer.text) if path in self._listed else None
        self._send(Read(path, found, buffer.serial))

    def _digest(self, path: Path, text: str | None) -> Digest | None:
        if text is None and self._room <= 0:
            self._without_room.add(path)
            return None
        try:
            # A link leads to a file that is listed anyway, or to one that should not be.
            if path.is_symlink() or why_private(path, self._root, self._exclude):
                return None
            str(path).encode()  # A name that is not text cannot be stored.
            if text is None and path.stat().st_size > MAX_FILE_SIZE:
                return None
            text = read_text(path) if text is None else text
        except (OSError, UnicodeError, InputError):
            return None
        if why_private(path, self._root, (), text) or not (found := digest(path, text)):
            return None
        self._costs[path] = max(found.lines, len(text) // _CHARACTERS_A_LINE)
        self._room -= self._costs[path]
        return found


def _version(path: Path) -> object:
    """A value that changes with the file. A fresh one may be written again under one stamp."""
    stamp = stamp_of(path)
    if stamp is None or stamp.is_settled or stamp.size > MAX_FILE_SIZE:
        return stamp
    try:
        return stamp, hash(path.read_bytes())
    except OSError:
        return stamp


def _receive() -> object:
    if size := int.from_bytes(sys.stdin.buffer.read(HEADER_BYTES)):
        return pickle.loads(sys.stdin.buffer.read(size))
    os._exit(0)


def _send(message: Read | CatchUp) -> None:
    sys.stdout.buffer.write(encode(message))
    sys.stdout.buffer.flush()


def main() -> None:
    with contextlib.suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    begin = _receive()
    assert isinstance(begin, Begin)
    reader = Reader(begin, _send)

    def listen() -> None:
        while True:
            reader.inbox.put(_receive())

    threading.Thread(target=listen, daemon=True).start()
    reader.run()


if __name__ == "__main__":
    main()
