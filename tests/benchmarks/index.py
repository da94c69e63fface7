"""The index's time, memory and stalls on real code, beside a bare parse of the same files.

The code is the corpus, then its environments and Python's own library. No file is used twice, and
only lines that the index takes are counted. Each size runs in a process of its own, which has
imported the whole backend.
"""

import asyncio
import hashlib
import importlib
import json
import random
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil

from ai_lsp.domain.errors import InputError
from ai_lsp.index.digest import is_source, lines_to_index
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import language_id, syntax_of
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import read_text
from ai_lsp.system.walk import walk

SIZES = (100_000, 1_000_000)
# A shared machine's speed drifts, so the sizes take turns and each figure is a median.
ROUNDS = 3
QUERIES = 500
IDLE_SECONDS = 5


def main():
    files = draw_files()
    rounds = [[run(files, size) for size in SIZES] for _ in range(ROUNDS)]
    columns = [
        {measure: statistics.median(each[measure] for each in runs) for measure in runs[0]}
        for runs in zip(*rounds, strict=True)
    ]
    print("| Measure | " + " | ".join(f"{size:,} lines" for size in SIZES) + " | Ratio |")
    print("|---|---:|---:|---:|")
    for measure in columns[0]:
        small, large = (column[measure] for column in columns)
        ratio = f"{large / small:.1f}" if small else ""
        print(f"| {measure} | {figure(small)} | {figure(large)} | {ratio} |")


def run(files, size):
    with tempfile.TemporaryDirectory() as root:
        lay_out(files, size, Path(root))
        figures = json.loads(subprocess.check_output([sys.executable, "-m", __spec__.name, root]))
    print(f"{size:,} lines: {figures['Build, seconds']:.1f} s", file=sys.stderr)
    return figures


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def draw_files():
    """Shuffled, so that the small size is a fair sample of the large one."""
    from tests.benchmarks.corpus import PACKAGES

    chance = random.Random(0)
    own = [path for package in PACKAGES for path in package.files()]
    folders = [package.root for package in PACKAGES] + [Path(sysconfig.get_path("stdlib"))]
    others = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if is_source(path) and "site-packages" not in path.relative_to(folder).parts[:1]
    ]
    chance.shuffle(others)
    files, seen, total = [], set(), 0
    for path in own + others:
        try:
            text = read_text(path)
        except InputError:
            continue
        fingerprint = hashlib.sha256(text.encode()).digest()
        if fingerprint not in seen and (lines := lines_to_index(text)):
            seen.add(fingerprint)
            files.append((path, len(lines)))
            if (total := total + len(lines)) >= max(SIZES):
                chance.shuffle(files)
                return files
    raise SystemExit(f"Only {total:,} lines of code were found.")


def lay_out(files, size, root):
    folders = {}
    for path, lines in files:
        if size > 0:
            folder = folders.setdefault(path.parent, root / f"folder{len(folders)}")
            folder.mkdir(exist_ok=True)
            (folder / path.name).write_bytes(path.read_bytes())
            size -= lines


async def measure(root):
    importlib.import_module("ai_lsp.server.main")
    backend, stalls = psutil.Process(), []
    memory_before = backend.memory_info().rss
    index = WorkspaceIndex(root, Settings(), max_lines=sys.maxsize)
    ticker = asyncio.create_task(tick(stalls))
    began, cpu_before = time.perf_counter(), cpu_seconds([backend])
    await index.ready()
    seconds = time.perf_counter() - began
    ticker.cancel()
    processes = [backend, *backend.children()]
    cpu = cpu_seconds(processes) - cpu_before
    memory = sum(process.memory_info().rss for process in processes)

    await asyncio.sleep(3)
    cpu_before = cpu_seconds(processes)
    await asyncio.sleep(IDLE_SECONDS)
    idle = cpu_seconds(processes) - cpu_before

    texts = {path: read_text(path) for path in walk(root).files}
    began = time.process_time()
    for path, text in texts.items():
        syntax_of(path).parse(text)
    figures = {
        "Files": len(texts),
        "Bare parse, CPU seconds": time.process_time() - began,
        "Build, seconds": seconds,
        "Build, CPU seconds of both processes": cpu,
        "Memory that the index adds, MB": (memory - memory_before) / 1e6,
        "Memory of the backend and the reader, MB": memory / 1e6,
        "Longest event-loop stall, ms": 1000 * max(wall for wall, _ in stalls),
        "Longest event-loop stall, ms of CPU": 1000 * max(busy for _, busy in stalls),
        "Idle, % of a core": 100 * idle / IDLE_SECONDS,
    } | time_calls(index, texts)
    await index.close()
    return figures


async def tick(stalls):
    while True:
        wall, busy = time.perf_counter(), time.thread_time()
        await asyncio.sleep(0.002)
        stalls.append((time.perf_counter() - wall - 0.002, time.thread_time() - busy))


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def time_calls(index, texts):
    chance, times = random.Random(0), {}

    def timed(call, *arguments):
        began = time.perf_counter()
        call(*arguments)
        times.setdefault(call.__name__, []).append(1000 * (time.perf_counter() - began))

    paths = chance.choices(list(texts), [len(text) for text in texts.values()], k=QUERIES)
    for path in paths:
        language, lines = language_id(path), list(filter(str.strip, texts[path].split("\n")))
        at = chance.randrange(len(lines))
        name = chance.choice(re.findall(r"\w+", lines[at]) or ["self"])
        prefix = lines[at].strip()[: chance.randrange(20)]
        timed(index.definitions, name)
        timed(index.imports_of, name, path)
        timed(index.continuations, prefix, language, lines[at - 1], path)
        timed(index.similar, "\n".join(lines[max(0, at - 3) : at + 1]), language, path)
    for path in paths[:20]:
        text, middle = texts[path], len(texts[path]) // 2
        index.update(path, text)
        for typed in range(1, 26):
            timed(index.update, path, text[:middle] + "x" * typed + text[middle:])
    return {
        f"`{name}`, 95th percentile, ms": sorted(taken)[len(taken) * 95 // 100]
        for name, taken in times.items()
    }


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(asyncio.run(measure(Path(sys.argv[1])))))
    else:
        main()
