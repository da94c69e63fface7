"""Runs a real coding agent where it can reach nothing but a scripted service.

It gets an empty environment, a temporary home, and namespaces of its own: for the network, with
only loopback, and for processes, so that nothing it started outlives it.
"""

import contextlib
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from tests.support.agent_programs import PROGRAMS
from tests.support.agent_service import AgentService

_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
_SECONDS = 200
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def can_isolate():
    return bool(shutil.which("unshare")) and (
        subprocess.run([*_UNSHARE, "true"], capture_output=True, check=False).returncode == 0
    )


def run_agent(name, root, script, *, may_edit=True):
    """Returns the service's `turns`, and the program's `output`."""
    PROGRAMS[name].install()
    folders = [str(Path(shutil.which("node")).parent), "/usr/bin", "/bin"]
    order = {"name": name, "root": str(root), "script": script, "may_edit": may_edit}
    inside = subprocess.run(
        [shutil.which("unshare"), *_UNSHARE[1:], sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[2],
        env={"PATH": os.pathsep.join(folders), "HOME": str(root.with_name("home"))},
        input=json.dumps({**order, "program": PROGRAMS[name].path}),
        capture_output=True,
        text=True,
        check=False,
    )
    assert inside.returncode == 0, inside.stderr
    return json.loads(inside.stdout)


def _run_inside(name, root, script, may_edit, program):
    import fcntl

    assert [name for _, name in socket.if_nameindex()] == ["lo"], "There is a way out."
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    root, home = Path(root), Path.home()
    home.mkdir(exist_ok=True)

    def files():
        return {path.name: path.read_text() for path in root.iterdir() if path.is_file()}

    with AgentService(script, files) as service, (home / "output").open("w") as output:
        arguments, variables = PROGRAMS[name].start(service.address, home, may_edit=may_edit)
        process = subprocess.Popen(
            [program, *arguments],
            cwd=root,
            env={**os.environ, "PWD": str(root), **variables},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        watchdog = threading.Timer(_SECONDS, process.kill)
        watchdog.daemon = True
        watchdog.start()
        with contextlib.suppress(TimeoutError):  # The turns and the output tell what went wrong.
            PROGRAMS[name].drive(process, lambda: len(service.turns) >= len(script))
    return {"turns": service.turns, "output": (home / "output").read_text()}


if __name__ == "__main__":
    print(json.dumps(_run_inside(**json.load(sys.stdin))))
