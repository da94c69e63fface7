"""Finds and runs the programs that come with the user's own toolchains. Nothing is downloaded."""

import glob
import os
import re
import subprocess
import time
from asyncio.subprocess import PIPE
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.lsp.install import NotInstalledError
from ai_lsp.system.platforms import EXE
from ai_lsp.system.processes import child_environment, communicate, spawn
from ai_lsp.system.programs import Programs

# An editor that was started from the desktop often lacks these on its PATH.
_COMMON_FOLDERS = (
    *("~/.local/bin", "/opt/homebrew/bin", "/usr/local/bin"),
    "~/.local/share/nvim/mason/bin",
)
_LOOK_AGAIN_SECONDS = 5
_RUN_SECONDS = 60


@dataclass(frozen=True)
class Tool:
    """A program, and the sentence that tells how to install it.

    `folders` are searched after PATH. They may hold `~`, `$VARIABLES` and `*`.
    """

    name: str
    remedy: str
    folders: tuple[str, ...] = ()
    # A version manager, whose links bear the program's name whether or not that is installed.
    manager: str = ""
    # The argument that prints its version, and a pattern for the versions that are too old.
    too_old: tuple[str, str] | None = None

    def find(self, programs: Programs) -> Path:
        """Raises `NotInstalledError`, with the remedy, if it is nowhere."""
        if found := _find(self, programs, moment()):
            return found
        fault = "was not found, or is too old" if self.too_old else "was not found"
        raise NotInstalledError(f"{self.name} {fault}. {self.remedy}")


def moment() -> object:
    """A key under which a search may be remembered. It changes every few seconds."""
    return os.environ.get("PATH"), time.monotonic() // _LOOK_AGAIN_SECONDS


def expand(patterns: Sequence[str]) -> Iterator[Path]:
    """The folders that the patterns name, the newest of each first."""
    for pattern in patterns:
        head, star, tail = os.path.expandvars(pattern).partition("*")
        head = os.path.expanduser(head)  # noqa: PTH111 - keeps a final slash.
        found = map(Path, glob.glob(glob.escape(head) + star + tail))  # noqa: PTH207 - absolute.
        folders = [path for path in found if path.is_absolute() and path.is_dir()]
        yield from sorted(folders, key=lambda folder: folder.stat().st_mtime, reverse=True)


def path_with(programs: Programs, *tools: Path) -> str:
    """PATH, and then the folders of these programs, which often need those beside them."""
    return os.pathsep.join(map(str, [*programs.folders(), *(tool.parent for tool in tools)]))


async def output_of(command: Sequence[str], folder: Path, variables: Mapping[str, str]) -> str:
    """What a quick command prints. If it fails, a `CheckerError` has its complaint."""
    title = " ".join([Path(command[0]).stem, *command[1:2]])
    try:
        environment = {**child_environment(), **variables}
        process = await spawn(command, cwd=folder, env=environment, stderr=PIPE)
    except OSError as error:
        raise CheckerError(f"Cannot start {command[0]}: {error.strerror}.") from error
    try:
        output, errors = await communicate(process, _RUN_SECONDS)
    except TimeoutError:
        raise CheckerError(f"`{title}` did not end within {_RUN_SECONDS} s.") from None
    if process.returncode:
        complaint = " ".join(errors.decode(errors="replace").split())[:400]
        raise CheckerError(f"`{title}` failed: {complaint}")
    return output.decode(errors="replace")


@lru_cache(maxsize=32)  # It is asked for every file of a workspace.
def _find(tool: Tool, programs: Programs, moment: object) -> Path | None:
    for folder in (*programs.folders(), *expand((*tool.folders, *_COMMON_FOLDERS))):
        program, manager = (folder / f"{name}{EXE}" for name in (tool.name, tool.manager))
        if os.access(program, os.X_OK) and program.is_file() and programs.may_run(program):
            is_link = tool.manager and manager.exists() and program.samefile(manager)
            if not is_link and not _is_too_old(tool, program, program.stat().st_mtime):
                return program
    return None


@lru_cache(maxsize=32)
def _is_too_old(tool: Tool, program: Path, modified: float) -> bool:
    if not tool.too_old:
        return False
    argument, pattern = tool.too_old
    try:
        version = subprocess.check_output(
            [program, argument],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=program.parent,
            env=child_environment(),
            timeout=_RUN_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return False  # Starting it will tell what is wrong.
    return re.search(pattern, version.decode(errors="replace")) is not None
