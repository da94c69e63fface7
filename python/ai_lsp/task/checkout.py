"""A copy of the project, with its own sandbox and checkers."""

import contextlib
import os
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.gate import Gate
from ai_lsp.system.closing import closing
from ai_lsp.task.assignment import Assignment
from ai_lsp.task.copy import WorkCopy
from ai_lsp.task.sandbox.confinement import Isolation
from ai_lsp.task.sandbox.runner import Sandbox
from ai_lsp.task.threads import blocking


@dataclass(frozen=True)
class Checkout:
    copy: WorkCopy
    sandbox: Sandbox
    checkers: Checkers
    gate: Gate

    @property
    def root(self) -> Path:
        return self.copy.root

    def without_root(self, text: str) -> str:
        """The text with the copy's paths made relative, as they mean nothing after the task."""
        return text.replace(f"{self.root}{os.sep}", "").replace(str(self.root), ".")

    async def changes(self) -> list[FileChange]:
        """The changes of text since the start, with a rename as a deletion and a new file."""
        changes = []
        for change in await blocking(self.copy.changes):
            if change.moved_from:
                changes.append(FileChange(change.moved_from, change.before, None))
                change = replace(change, before=None, moved_from=None)
            changes.append(change)
        return [change for change in changes if change.before != change.after or change.unreadable]


@contextlib.asynccontextmanager
async def open_checkout(
    assignment: Assignment, isolation: Isolation | None, may_install: Callable[[], bool]
) -> AsyncIterator[Checkout]:
    settings = assignment.settings
    with contextlib.ExitStack() as removal:

        def create() -> WorkCopy:
            copy = WorkCopy.create(assignment.root, settings)
            removal.callback(copy.remove)
            return copy

        copy = await blocking(create)
        sandbox = Sandbox(copy, assignment.permissions, settings.command_timeout, isolation)
        checkers = Checkers(
            copy.root, copy.checker_settings(settings), may_install=may_install, is_for_task=True
        )
        async with closing(checkers):
            yield Checkout(copy, sandbox, checkers, Gate(checkers))


def moved(changes: Sequence[FileChange], old_root: Path, new_root: Path) -> list[FileChange]:
    return [replace(each, path=new_root / each.path.relative_to(old_root)) for each in changes]
