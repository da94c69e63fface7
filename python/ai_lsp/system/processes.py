"""Child processes that hold none of our secrets and never outlive us."""

import asyncio
import contextlib
import ctypes
import os
import re
import shutil
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

_SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH(?!OR)", re.IGNORECASE)
_PR_SET_PDEATHSIG = 1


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

    If we are killed, Linux ends the child; elsewhere it must leave when its input closes.
    """
    environment = child_environment() if env is None else env
    # Windows finds `.cmd` launchers only by their full name.
    program = shutil.which(command[0], path=environment.get("PATH")) or command[0]
    return await asyncio.create_subprocess_exec(
        program,
        *command[1:],
        cwd=cwd,
        env=environment,
        stdin=PIPE,
        stdout=PIPE,
        stderr=stderr,
        start_new_session=sys.platform != "win32",
        preexec_fn=_death_with_parent(),
    )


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
    if sys.platform != "win32":
        # Orphans are no longer among the children, but they are still in the group.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _death_with_parent() -> Callable[[], object] | None:
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
