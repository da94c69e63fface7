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
    found_besides: dict[str, str | None] = field(default_factory=dict)  # Files that git ignores.
    commit: str = ""
    arrived: dict[str, str | None] = field(default_factory=dict)  # From commits before the turn.
    written: dict[str, str | None] = field(default_factory=dict)  # As the agent last left them.
    safeguards: dict[str, list[str]] = field(default_factory=dict)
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
        key = hashlib.sha256(json.dumps([host, name]).encode()).hexdigest()[:16]
        return self._sessions.setdefault(key, Session(key, start))

    def save(self, session: Session) -> None:
        stored = json.dumps({"format": _FORMAT, "session": vars(session)})
        write_atomically(self._folder / f"{session.key}.json", stored.encode())
