"""Finds the system's means of isolating a command, by trying it."""

import functools
import subprocess
import sys

from ai_lsp.system.processes import child_environment
from ai_lsp.system.programs import Programs
from ai_lsp.task.sandbox.bubblewrap import Bubblewrap
from ai_lsp.task.sandbox.confinement import Isolation
from ai_lsp.task.sandbox.seatbelt import Seatbelt


def isolation() -> Isolation | None:
    found = _find()
    return None if isinstance(found, str) else found


def why_no_isolation() -> str:
    """A sentence for the user; empty where there is isolation."""
    found = _find()
    return found if isinstance(found, str) else ""


def _find() -> Isolation | str:
    if sys.platform == "darwin":
        return _tried(Seatbelt())
    if sys.platform != "linux":
        return "This system has no sandbox that AI LSP can use. Under WSL 2, bubblewrap works."
    if program := Programs().find("bwrap"):
        return _tried(Bubblewrap(program))
    return "bubblewrap is not installed. Your system's package is called `bubblewrap`."


@functools.cache
def _tried(candidate: Isolation) -> Isolation | str:
    try:
        result = subprocess.run(
            candidate.self_test(),
            env=child_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=60,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{candidate.name} does not start: {error}."
    cause = result.stderr.decode(errors="replace").strip().partition("\n")[0]
    return f"{candidate.name} does not work here: {cause}" if result.returncode else candidate
