"""What the user asked for. It is fixed before the work, which cannot change any of it."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.languages.toolchain import Command
from ai_lsp.settings.schema import Settings, TaskPermissions
from ai_lsp.task.commands import RefusedCommand, parse_command


class Mode(StrEnum):
    REPAIR = "repair"
    FEATURE = "feature"


@dataclass(frozen=True)
class Caps:
    """How large a change may be."""

    lines: int
    files: int


_USUAL_CAPS = {Mode.REPAIR: Caps(200, 5), Mode.FEATURE: Caps(500, 15)}


@dataclass(frozen=True)
class Assignment:
    root: Path
    goal: str
    mode: Mode
    settings: Settings

    @property
    def caps(self) -> Caps:
        usual, settings = _USUAL_CAPS[self.mode], self.settings
        return Caps(
            settings.max_lines_changed or usual.lines, settings.max_files_changed or usual.files
        )

    @cached_property
    def permissions(self) -> TaskPermissions:
        for folder, permissions in self.settings.task_permissions.items():
            if Path(folder).expanduser().resolve() == self.root.resolve():
                return permissions
        return TaskPermissions()

    @cached_property
    def verify_commands(self) -> tuple[Command, ...]:
        return tuple(_command(text, "verify_cmds") for text in self.settings.verify_cmds)

    @cached_property
    def test_command(self) -> Command | None:
        """The user's test command, which replaces the detected ones."""
        text = self.permissions.test_command
        return _command(text, "test_command") if text.strip() else None

    def mentions(self, name: str) -> bool:
        """Whether the goal has this as a whole name."""
        return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.\w)", self.goal))


def _command(text: str, setting: str) -> Command:
    try:
        return Command(tuple(parse_command(text)))
    except RefusedCommand as refusal:
        cause = str(refusal).partition(". ")[0].removesuffix(".")  # The rest is for a model.
        raise InputError(
            f"The setting {setting} cannot run `{text}`. {cause}. "
            "Name one program with its arguments, or a script."
        ) from refusal
