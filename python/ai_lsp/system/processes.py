"""Child processes that hold none of our secrets and never outlive us."""

import asyncio
import contextlib
import os
import re
import shutil
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Mapping, Sequence
from pathlib import Path

from ai_lsp.system import platforms

_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)", re.IGNORECASE)


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not _SECRET_VARIABLE.search(name)}


async def spawn(
    command: Sequence[str],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stderr: int = DEVNULL,
) -> Process:
    """Starts a child in a process group of its own, with pipes for input and output.

    If we are killed, Linux and Windows end the child; on macOS it must leave when its input closes.
    """
    environment = child_environment() if env is None else env
    # Windows finds `.cmd` launchers only by their full name.
    program = shutil.which(command[0], path=environment.get("PATH")) or command[0]
    process = await asyncio.create_subprocess_exec(
        program,
        *command[1:],
        cwd=cwd,
        env=environment,
        stdin=PIPE,
        stdout=PIPE,
        stderr=stderr,
        **platforms.group_options(dies_with_us=True),
    )
    platforms.start_group(process.pid)
    return process


async def communicate(
    process: Process, seconds: float, stdin: bytes | None = None
) -> tuple[bytes, bytes]:
    """What a child prints, and its errors. It is ended afterwards, also at a `TimeoutError`."""
    try:
        return await asyncio.wait_for(process.communicate(stdin), seconds)
    finally:
        await end(process)


async def end(process: Process) -> None:
    """Kills a child that `spawn` started, with everything that it started."""
    kill_tree(process.pid)
    if process.stdin:
        process.stdin.close()
    await process.wait()


def kill_tree(pid: int) -> None:
    import psutil

    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        if parent.ppid() == os.getpid():  # Otherwise the number has been given out again.
            for member in [*parent.children(recursive=True), parent]:
                with contextlib.suppress(psutil.Error):
                    member.kill()
    platforms.kill_group(pid)
