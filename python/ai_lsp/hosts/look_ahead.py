"""Checks whole projects while an agent thinks, so that its stop finds the answers ready."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Finding
from ai_lsp.gate.warm import WarmGate
from ai_lsp.settings.schema import Settings

_log = logging.getLogger(__name__)


@dataclass
class _Turn:
    changes: dict[Path, FileChange] = field(default_factory=dict)
    told: set[tuple[Path, str]] = field(default_factory=set)
    untold: list[Finding] = field(default_factory=list)
    task: asyncio.Task[None] | None = None


class LookAhead:
    """Its work gives way to every question that somebody waits for. Keys name conversations."""

    def __init__(self, warm: WarmGate) -> None:
        self._warm = warm
        self._turns: dict[str, _Turn] = {}

    def begin_turn(self, key: str, settings: Settings) -> None:
        """Starts the checkers."""
        self.end_turn(key)
        self._run(self._turns.setdefault(key, _Turn()), self._warm_up(settings))

    def after_step(
        self, key: str, changes: Sequence[FileChange], debts: Sequence[Finding], settings: Settings
    ) -> None:
        """Looks for what the turn has broken so far, beyond the `debts` that the agent is told."""
        turn = self._turns.setdefault(key, _Turn())
        for change in changes:
            if earlier := turn.changes.pop(change.old_path, None):
                moved_from = None if earlier.old_path == change.path else earlier.old_path
                change = replace(change, before=earlier.before, moved_from=moved_from)
            turn.changes[change.path] = change
        turn.told.update(map(_identity, debts))
        self._run(turn, self._find_errors(turn, settings))

    def take_errors(self, key: str) -> list[Finding]:
        """The errors that were found since the last call."""
        turn = self._turns.get(key, _Turn())
        errors, turn.untold = turn.untold, []
        turn.told.update(map(_identity, errors))
        return errors

    def end_turn(self, key: str) -> None:
        if (turn := self._turns.pop(key, None)) and turn.task:
            turn.task.cancel()

    def _run(self, turn: _Turn, work: Coroutine[Any, Any, None]) -> None:
        if turn.task:
            turn.task.cancel()
        turn.task = asyncio.create_task(work)
        turn.task.add_done_callback(_log_failure)

    async def _warm_up(self, settings: Settings) -> None:
        async with self._warm.under(settings) as gate:
            await gate.warm_up()

    async def _find_errors(self, turn: _Turn, settings: Settings) -> None:
        async with self._warm.under(settings) as gate:
            errors = await gate.errors_brought(list(turn.changes.values()))
        turn.untold = [error for error in errors if _identity(error) not in turn.told]


def _identity(error: Finding) -> tuple[Path, str]:
    """What stays the same while later edits shift the error's lines."""
    return error.place.path, error.message


def _log_failure(task: asyncio.Task[None]) -> None:
    # The next verdict meets a checker's failure again, and reports it.
    error = None if task.cancelled() else task.exception()
    if error and not isinstance(error, AiLspError):
        _log.error("A check in the background failed.", exc_info=error)
