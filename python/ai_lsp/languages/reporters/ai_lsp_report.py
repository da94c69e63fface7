"""Writes a report in the form that task/testing/results.py reads.

It also runs in the project's own Python, which may be old.
"""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path


class Report:
    def __init__(self) -> None:
        # Taking the variable away keeps a runner that a test starts from reporting too.
        folder = Path(os.environ.pop("AI_LSP_REPORTS"))
        self._root = os.environ["AI_LSP_ROOT"]
        self._process = os.getpid()
        self.path = folder / f"{time.time_ns()}-{self._process}.jsonl"
        self._file = self.path.open("w", buffering=1)
        self._dialled: set[int] = set()

    def watch_ports(self) -> None:
        """Python's error for a refused connection does not name the port."""

        def note(event: str, arguments: tuple[object, ...]) -> None:
            address = arguments[1] if event == "socket.connect" else None
            if isinstance(address, tuple) and address[0] in ("127.0.0.1", "::1", "localhost"):
                self._dialled.add(address[1])

        sys.addaudithook(note)

    def relative(self, path: str | Path) -> str:
        return Path(os.path.relpath(path, self._root)).as_posix()

    def add(self, test: str, outcome: str) -> None:
        self._write(test=test, outcome=outcome)
        for port in tuple(self._dialled) if outcome == "failed" else ():
            self._write(port=port)

    def finish(self) -> None:
        self._write(finished=True)

    def _write(self, **record: object) -> None:
        if os.getpid() == self._process:  # A test may fork.
            self._file.write(json.dumps(record) + "\n")
