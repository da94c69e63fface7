"""What the index and its reader, a child process, tell each other."""

import pickle
from pathlib import Path
from typing import NamedTuple

from ai_lsp.index.digest import Digest

HEADER_BYTES = 4


class Begin(NamedTuple):
    root: Path
    exclude: tuple[str, ...]
    max_lines: int


class Buffer(NamedTuple):
    """`text` is None once the buffer is closed. `serial` rises with every change."""

    path: Path
    text: str | None
    serial: int


class Read(NamedTuple):
    """`digest` is None for a file that is gone or left out; `serial` is its last `Buffer`'s."""

    path: Path
    digest: Digest | None
    serial: int


class CatchUp(NamedTuple):
    """Sent back once all that came before it, and all that is on the disk, has been read."""

    number: int


def encode(message: Begin | Buffer | Read | CatchUp) -> bytes:
    content = pickle.dumps(message)
    return len(content).to_bytes(HEADER_BYTES) + content
