"""The processor time that a key costs in a large file: ours, and the checker's beside it.

The real server gets the file's project as its workspace, and a scripted service as its model. The
end of each seeded line is removed and then typed again, key by key; the disk stays as it is. The
model answers the first key with the true text, and the later keys type through that.
"""

import argparse
import asyncio
import os
import random
import sys
import time
from asyncio.subprocess import DEVNULL
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import psutil

from ai_lsp.lsp.install import install_checkers
from ai_lsp.system.workspace import find_root
from tests.benchmarks.suggestions import cursors
from tests.benchmarks.suggestions.intervals import print_table
from tests.benchmarks.suggestions.typist import SECONDS_A_KEY
from tests.benchmarks.suggestions.workbench import PATIENCE, ask
from tests.support.caches import HOME
from tests.support.lsp_client import editor
from tests.support.model_service import ModelService

_TYPED_THROUGH = 3
_MIN_LINE_LENGTH = 20
_FIRST_KEY, _LATER_KEY = "Gets a new suggestion", "Types through"


async def main(options):
    os.environ["AI_LSP_HOME"] = str(HOME)
    await install_checkers()
    path = options.file.resolve()
    root = find_root(path)
    source = cursors.Source(root, path)
    lines = [(start, end) for start, end in source.code_lines if end - start >= _MIN_LINE_LENGTH]
    chosen = random.Random(0).sample(lines, options.lines + 1)
    warm_up, *holes = [source.hole((start + end) // 2, end) for start, end in chosen]
    costs = defaultdict(list)
    with ModelService([""]) as service:
        model = {"provider": "openai-compatible", "baseUrl": service.url, "model": "scripted"}
        command = (options.python, "-m", "ai_lsp", "serve")
        settings = model | {"checkerTimeout": PATIENCE}
        async with editor(root, settings, command=command, stderr=DEVNULL) as client:
            await _retype(client, service, warm_up, defaultdict(list))
            await _until_idle(client)
            for hole in holes:
                await _retype(client, service, hole, costs)
    line_count = source.text.count("\n")
    print(f"{source.name}, {line_count:,} lines; means for a key\n")
    print_table(
        ("The key", "Keys", "With a suggestion", "Our CPU", "The checker's CPU"),
        (_row(kind, keys) for kind, keys in costs.items()),
    )


async def _retype(client, service, hole, costs):
    service.replies = [hole.truth[1:] + "\n"]
    client.edit(hole.name, hole.before + hole.after)
    position = client.position(hole.name, len(hole.before))
    await asyncio.sleep(SECONDS_A_KEY)
    for number, key in enumerate(hole.truth[: 1 + _TYPED_THROUGH]):
        ours, checkers = _cpu_seconds(client)
        due = time.monotonic() + SECONDS_A_KEY
        position = _press(client, hole.name, position, key)
        params = client.completion_params(hole.name, position)
        items = (await ask(client, "textDocument/inlineCompletion", params))["items"]
        await asyncio.sleep(due - time.monotonic())
        ours_now, checkers_now = _cpu_seconds(client)
        cost = bool(items), ours_now - ours, checkers_now - checkers
        costs[_LATER_KEY if number else _FIRST_KEY].append(cost)
        if not items or not hole.truth[number + 1 :].startswith(items[0]["insertText"]):
            return


def _press(client, name, position, key):
    """Sends one key as an editor does, and returns the cursor after it."""
    document = {"uri": client.uri(name), "version": client.next_version()}
    change = {"range": {"start": position, "end": position}, "text": key}
    client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
    return position | {"character": position["character"] + 1}


def _cpu_seconds(client):
    """Those of the server and the index's reader, and those of its other children."""
    server = psutil.Process(client.process.pid)
    ours = checkers = 0.0
    for process in (server, *server.children(recursive=True)):
        times = process.cpu_times()
        if process == server or "ai_lsp.index.reader" in process.cmdline():
            ours += times.user + times.system
        else:
            checkers += times.user + times.system
    return ours, checkers


async def _until_idle(client):
    """Waits until the workspace is indexed and the checker has loaded it."""
    before = None
    while before != (now := _cpu_seconds(client)):
        before = now
        await asyncio.sleep(1)


def _row(kind, keys):
    shown, ours, checkers = zip(*keys, strict=True)
    return (
        kind,
        len(keys),
        sum(shown),
        *(f"{1000 * fmean(each):.0f} ms" for each in (ours, checkers)),
    )


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a source file of about 10,000 lines")
    parser.add_argument("--lines", type=int, default=30, help="how many to type in")
    parser.add_argument("--python", default=sys.executable, help="runs the backend to measure")
    return parser.parse_args()


if __name__ == "__main__":
    asyncio.run(main(arguments()))
