"""How a workspace's daemon is found, and how the two sides know each other.

A connection carries three lines: the daemon's greeting, a request and a reply. The greeting and
the request's password come from a file that only the owner can read, so neither side talks to
a stranger, even where the place is a loopback port. Versions must agree on this much, or a new
client could not retire an old daemon.
"""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

from ai_lsp import __version__
from ai_lsp.system.folders import data_folder, name_for

Message = dict[str, Any]

LOOPBACK = "127.0.0.1"


class Address(NamedTuple):
    place: str | int  # A Unix socket's path, or a loopback port.
    pid: int
    greeting: str
    password: str


def build() -> str:
    """Identifies this installation. A client and its daemon must have the same."""
    return f"{__version__} {sys.prefix}"


def folder_for(root: Path) -> Path:
    """The workspace's private folder, made if need be."""
    folder = data_folder() / "daemons" / name_for(root)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def address_file(folder: Path) -> Path:
    return folder / "address.json"


def log_file(folder: Path) -> Path:
    return folder / "log.txt"


def read_address(folder: Path) -> Address | None:
    try:
        stored = json.loads(address_file(folder).read_bytes())
        return Address(*(stored[name] for name in Address._fields))
    except (OSError, ValueError, KeyError, TypeError):
        return None


def encode_line(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"
