"""From the start of the backend's process to its answer to `initialize`.

python -m tests.benchmarks.startup [--runs 10]
"""

import argparse
import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.caches import HOME
from tests.support.lsp_client import editor

_PROBE = "import pygls.lsp.server; print(flush=True); input()"


async def _initialize(root):
    began = time.perf_counter()
    async with editor(root, {"enabled": False}) as client:
        return _cost(client.process, began)


async def _bare_import(_):
    began, pipe = time.perf_counter(), asyncio.subprocess.PIPE
    command = (sys.executable, "-I", "-c", _PROBE)
    process = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
    await process.stdout.readline()
    cost = _cost(process, began)
    await process.communicate(b"\n")
    return cost


def _cost(process, began):
    elapsed, used = time.perf_counter() - began, psutil.Process(process.pid).cpu_times()
    return 1000 * elapsed, 1000 * (used.user + used.system)


async def _measure(root, runs):
    subjects = {"`ai-lsp serve` answers `initialize`": _initialize}
    subjects["Baseline: `import pygls.lsp.server`"] = _bare_import
    costs = {name: [] for name in subjects}
    for _ in range(runs + 1):
        for name, measure in subjects.items():
            costs[name].append(await measure(root))
    print("| From the start of the process | Median | Slowest | Processor time, median |")
    print("|---|---|---|---|")
    for name, (_compiling, *measured) in costs.items():
        elapsed, used = zip(*measured, strict=True)
        figures = (statistics.median(elapsed), max(elapsed), statistics.median(used))
        print(f"| {name} |", *(f"{figure:.0f} ms |" for figure in figures))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--runs", type=int, default=10)
    os.environ["AI_LSP_HOME"] = str(HOME)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_measure(Path(folder), parser.parse_args().runs))


if __name__ == "__main__":
    main()
