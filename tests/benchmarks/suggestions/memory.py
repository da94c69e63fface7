"""The backend's memory and idle CPU in a workspace of 100,000 lines."""

import asyncio
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.benchmarks.corpus import PACKAGES
from tests.benchmarks.suggestions import workbench
from tests.benchmarks.suggestions.intervals import print_table
from tests.benchmarks.suggestions.workbench import ask

_LINES = 100_000
_REQUESTS = 5
_IDLE_SECONDS = 5


async def measure(options):
    with TemporaryDirectory(prefix="ai-lsp-benchmark-") as folder:
        root = Path(folder).resolve()
        lines, largest = _fill(root)
        async with workbench.server(root, options) as client:
            await ask(client, "benchmark/use", {"pipeline": "Pipeline"})
            await ask(client, "benchmark/indexed", {"prefix": "import", "language": "python"})
            name, text = largest.relative_to(root).as_posix(), largest.read_text(encoding="utf-8")
            for cursor in range(200, 200 + _REQUESTS):
                position = client.edit(name, f"{text[:cursor]}$0\n{text[cursor:]}")
                params = client.completion_params(name, position)
                await ask(client, "textDocument/inlineCompletion", params)
            await asyncio.sleep(_IDLE_SECONDS)
            server = psutil.Process(client.process.pid)
            everything = [server, *server.children(recursive=True)]
            busy = _cpu_seconds(everything)
            await asyncio.sleep(_IDLE_SECONDS)
            idle = (_cpu_seconds(everything) - busy) / _IDLE_SECONDS
            readers = [each for each in everything if "ai_lsp.index.reader" in each.cmdline()]
            sizes = [sum(each.memory_info().rss for each in part) for part in ([server], readers)]
    print_table(
        ("Lines", "Server", "Index's reader", "Both", "Idle CPU, with the model and the checker"),
        [(f"{lines:,}", *(f"{size / 1e6:.0f} MB" for size in (*sizes, sum(sizes))), f"{idle:.1%}")],
    )


def _fill(root):
    lines, copies = 0, []
    for package, path in ((each, path) for each in PACKAGES for path in each.files()):
        copies.append(root / package.root.name / path.relative_to(package.root))
        copies[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copies[-1])
        if (lines := lines + path.read_bytes().count(b"\n")) >= _LINES:
            break
    return lines, max(copies, key=lambda path: (path.suffix == ".py", path.stat().st_size))


def _cpu_seconds(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes)
