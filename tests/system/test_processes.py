import subprocess
import sys

import psutil
import pytest

from ai_lsp.system import processes
from tests.support.hooks import is_running, wait_until

SLEEPER = "import time; time.sleep(120)"
# Prints its own number and its child's, and pays no heed to its input.
STARTER = (
    "import os, subprocess as s, sys, time\n"
    f"child = s.Popen([sys.executable, '-c', {SLEEPER!r}], stdin=s.DEVNULL, stdout=s.DEVNULL)\n"
    "print(os.getpid(), child.pid, flush=True)\n"
    "time.sleep(float(sys.argv[1]))\n"
)
PARENT = (
    "import asyncio, sys\n"
    "from ai_lsp.system.processes import spawn\n"
    "async def main():\n"
    f"    child = await spawn([sys.executable, '-c', {STARTER!r}, '120'])\n"
    "    print((await child.stdout.readline()).decode(), flush=True)\n"
    "    await asyncio.sleep(120)\n"
    "asyncio.run(main())\n"
)


async def test_ending_a_child_ends_its_orphans():
    child = await processes.spawn([sys.executable, "-c", STARTER, "0"])
    starter, orphan = map(int, (await child.stdout.readline()).split())
    await child.wait()
    assert is_running(orphan) and not is_running(starter)
    await processes.end(child)
    wait_until(lambda: not is_running(orphan))


@pytest.mark.skipif(sys.platform == "darwin", reason="There a child must notice its input close.")
def test_a_child_ends_with_a_killed_parent_and_on_windows_its_children_too():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        child, grandchild = (psutil.Process(int(pid)) for pid in parent.stdout.readline().split())
        parent.kill()
    wait_until(lambda: not is_running(child.pid))
    if sys.platform != "win32":
        grandchild.kill()
    wait_until(lambda: not is_running(grandchild.pid))
