"""Which commands a task may ask for. It catches mistakes; only isolation stops an attack."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.languages.toolchain import any_of, gathered
from ai_lsp.settings.schema import TaskPermissions
from ai_lsp.task.commands import RefusedCommand, parse_command, program_name
from ai_lsp.task.copy import WorkCopy

_WRITERS = ("mkdir", "cp", "mv", "rm")
_READERS = ("ls", "cat", "head", "tail", "wc", "grep", "rg", "find", "diff")
_PROGRAMS = gathered(lambda each: each.programs, "make", *_READERS, *_WRITERS)
_MANAGES_PACKAGES = any_of(lambda each: each.installs, flags=re.DOTALL)


def names(permissions: TaskPermissions) -> list[str]:
    own = parse_command(permissions.test_command)[:1] if permissions.test_command.strip() else []
    return list(dict.fromkeys((*_PROGRAMS, *permissions.commands, *own)))


def check(argv: Sequence[str], allowed: Sequence[str], copy: WorkCopy, start: Path) -> None:
    if _MANAGES_PACKAGES.fullmatch(" ".join(argv)):
        raise RefusedCommand(
            "Packages cannot be installed or removed. Work with those that are there, "
            "or finish as blocked and name the one that is missing."
        )
    if argv[0] not in allowed:
        if (name := program_name(argv[0])) in allowed:
            raise RefusedCommand(f"Call `{name}` by that name alone; it is the project's own.")
        fault = "is not installed" if argv[0] in _PROGRAMS else "is not on the allowlist"
        raise RefusedCommand(f"`{argv[0]}` {fault}. These can run: {', '.join(allowed)}.")
    may_write = argv[0] in _WRITERS or not {"-delete", "-exec", "-execdir"}.isdisjoint(argv)
    places = (copy.root,) if may_write else (copy.top, *map(Path.resolve, copy.borrowed))
    for argument in argv[1:]:
        value = re.sub(r"^(--[\w.-]+=|-[A-Za-z](?=/|\.\.))", "", argument)
        if _leaves(value, start, places, may_write):
            raise RefusedCommand(
                f"`{value}` is outside the project. Use a path below its root, relative to it."
            )


def _leaves(argument: str, start: Path, places: Sequence[Path], may_write: bool) -> bool:
    path = Path(argument)
    if argument == os.devnull or "\n" in argument:
        return False
    # `/api/users` and `//` are more likely patterns than paths.
    is_pattern = argument != "/" and not (path.parts[1:] and os.path.lexists(Path(*path.parts[:2])))
    if path.is_absolute() and is_pattern and not may_write:
        return False
    reached = Path(os.path.realpath(start / path))
    return not any(reached.is_relative_to(place) for place in places)
