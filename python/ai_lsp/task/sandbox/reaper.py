"""A script that runs a command, and leaves none of its processes behind.

`reaper.py PSUTIL_FOLDER COMMAND...` ends them when the command exits or its own input closes,
which it also does when AI LSP is killed.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.5


def main(packages: str, *command: str) -> int:
    sys.path.append(packages)
    import psutil

    if sys.platform == "linux":  # Orphans become our children, whatever session they are in.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, close_fds=False, start_new_session=True
        )
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}.")
        return 127

    over = threading.Event()

    def watch(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in (child.wait, lambda: os.read(0, 1)):
        threading.Thread(target=watch, args=(wait,), daemon=True).start()
    seen: set[psutil.Process] = set()
    while not over.wait(None if sys.platform == "linux" else _POLL_SECONDS):
        seen.update(psutil.Process().children(recursive=True))

    status = child.returncode
    while living := {*psutil.Process().children(recursive=True), *seen}:
        for process in living:
            with contextlib.suppress(psutil.Error):
                process.kill()
        seen.clear()
        if psutil.wait_procs(living, timeout=5)[1]:
            break
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    if status is None:
        return 1
    return 128 - status if status < 0 else status  # A signal, as a shell reports it.


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
