"""What the user asked for. It is fixed before the work, which cannot change any of it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ai_lsp.settings.schema import Settings, TaskPermissions
from ai_lsp.task.commands import Command, parse_command
from ai_lsp.task.modes import Caps, Mode, caps_for


@dataclass(frozen=True)
class Assignment:
    root: Path
    goal: str
    mode: Mode
    settings: Settings

    @property
    def caps(self) -> Caps:
        return caps_for(self.mode, self.settings)

    @cached_property
    def permissions(self) -> TaskPermissions:
        for folder, permissions in self.settings.task_permissions.items():
            if Path(folder).expanduser().resolve() == self.root.resolve():
                return permissions
        return TaskPermissions()

    @cached_property
    def verify_commands(self) -> tuple[Command, ...]:
        return tuple(Command(tuple(parse_command(text))) for text in self.settings.verify_cmds)

    def mentions(self, name: str) -> bool:
        """Whether the goal has this as a whole name."""
        return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\w)", self.goal))
