"""A gate whose checkers stay running between calls, for as long as the settings stay the same."""

import contextlib
from collections import Counter
from collections.abc import AsyncIterator
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.gate.gate import Gate
from ai_lsp.settings.consent import downloads_allowed
from ai_lsp.settings.schema import Settings


class WarmGate:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._current: Checkers | None = None
        self._gates: dict[Checkers, Gate] = {}
        self._users = Counter[Checkers]()

    @contextlib.asynccontextmanager
    async def under(self, settings: Settings) -> AsyncIterator[Gate]:
        if self._current is None or self._current.settings != settings:
            self._current = Checkers(
                self._root, settings, may_install=lambda: downloads_allowed() is not False
            )
            self._gates[self._current] = Gate(self._current)
        checkers = self._current
        self._users[checkers] += 1
        try:
            yield self._gates[checkers]
        finally:
            self._users[checkers] -= 1
            await self._close_unused()

    async def close(self) -> None:
        """Ends the checkers, also under work that still goes on in the background."""
        self._current = None
        self._users.clear()
        await self._close_unused()

    async def _close_unused(self) -> None:
        unused = [c for c in self._gates if c is not self._current and not self._users[c]]
        for checkers in unused:
            del self._gates[checkers], self._users[checkers]
        for checkers in unused:
            await checkers.close()
