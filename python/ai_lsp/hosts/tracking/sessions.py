"""What is known about each conversation of an agent. It outlives the daemon."""

import contextlib
import hashlib
import json
import time
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.system.files import write_atomically

_FORMAT = 1
_LIFETIME_SECONDS = 7 * 24 * 60 * 60


@dataclass
class Session:
    """One conversation, stored under these field names.

    Files are named relative to the root. A hash of None stands for no file.
    """

    key: str
    start: str = "."  # The folder in which the agent was started.
    found: str = ""  # The hash of the manifest of the workspace as the agent found it.
    found_ns: int = 0
    # Files that git ignores, and those that somebody else has changed since.
    found_besides: dict[str, str | None] = field(default_factory=dict)
    commit: str = ""
    arrived: dict[str, str | None] = field(default_factory=dict)  # From commits before the turn.
    written: dict[str, str | None] = field(default_factory=dict)  # As the agent last left them.
    by_others: list[str] = field(default_factory=list)  # Changed in the turn, by nobody we know.
    # For each command that may still run: when it began, and the file names in it.
    commands: list[tuple[int, list[str]]] = field(default_factory=list)
    safeguards: dict[str, list[str]] = field(default_factory=dict)
    weakened: list[str] = field(default_factory=list)  # Where the agent removed a safeguard.
    read: list[str] = field(default_factory=list)
    refused_stops: int = 0
    is_working: bool = False


class Sessions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "sessions"
        self._sessions: dict[str, Session] = {}
        for file in self._folder.glob("*.json"):
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                stored = json.loads(file.read_bytes())
                if time.time() - file.stat().st_mtime > _LIFETIME_SECONDS:
                    file.unlink()
                elif stored["format"] == _FORMAT:
                    self._sessions[file.stem] = Session(**stored["session"])

    def all(self) -> list[Session]:
        return list(self._sessions.values())

    def get(self, host: str, name: str, start: str) -> Session:
        key = _key(host, name)
        return self._sessions.setdefault(key, Session(key, start))

    def save(self, session: Session) -> None:
        stored = json.dumps({"format": _FORMAT, "session": vars(session)})
        write_atomically(self._folder / f"{session.key}.json", stored.encode())


def is_working(folder: Path, host: str, name: str) -> bool:
    """Whether the daemon that keeps this folder has seen the conversation's turn, but no end."""
    try:
        stored = json.loads((folder / "sessions" / f"{_key(host, name)}.json").read_bytes())
        return bool(stored["session"]["is_working"])
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _key(host: str, name: str) -> str:
    return hashlib.sha256(json.dumps([host, name]).encode()).hexdigest()[:16]
