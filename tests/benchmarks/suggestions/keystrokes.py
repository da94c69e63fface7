"""What one key costs: the time to its answer, our processor time, and the checker's.

The real server gets a project as its workspace, and a scripted service as its model. The end of
each seeded line is removed and then typed again, key by key; the disk stays as it is. The model
answers the first key with the true text, and the later keys type through that. A baseline's server
runs beside ours, and the two take turns.
"""

import argparse
import asyncio
import os
import random
import sys
import time
from asyncio.subprocess import DEVNULL
from collections import defaultdict
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import psutil

from ai_lsp.languages.installation import install_checkers
from ai_lsp.system.workspace import find_root
from tests.benchmarks.suggestions import cursors
from tests.benchmarks.suggestions.intervals import print_table
from tests.benchmarks.suggestions.typist import SECONDS_A_KEY
from tests.benchmarks.suggestions.workbench import PATIENCE, ask, scratch_copy
from tests.support.caches import HOME
from tests.support.lsp_client import editor
from tests.support.model_service import ModelService

# Without -I, so that PYTHONPATH can name the baseline.
_SERVE = (sys.executable, "-P", "-m", "ai_lsp", "serve")
_TYPED_THROUGH = 5
_STRETCH = 5
_MIN_LINE_LENGTH = 20
_FIRST_KEY, _LATER_KEY = "Gets a new suggestion", "Types through"
_JUMP = "Gets one after a jump"


class Key(NamedTuple):
    is_answered: bool
    seconds: float
    our_cpu: float
    checker_cpu: float


async def main(options):
    os.environ["AI_LSP_HOME"] = str(HOME)
    await install_checkers()
    backends = {"AI LSP": {}}
    if options.baseline:
        backends["Baseline"] = {"PYTHONPATH": str(options.baseline.resolve() / "python")}
    measured = {}
    if options.file:
        path = options.file.resolve()
        root = find_root(path)
        source = cursors.Source(root, path)
        name = f"{source.name}, {len(source.text.splitlines()):,} lines"
        measured[name] = await _measure(root, _holes([source], options.stretches), backends)
    else:
        for package in cursors.packages("reporting"):
            holes = _holes(cursors.sources(package), options.stretches)
            with scratch_copy(package) as root:
                measured[package.name] = await _measure(root, holes, backends)
    _report(measured)


def _holes(sources, stretches):
    """The second halves of lines, in seeded stretches, after one more to warm up with."""
    lines = [
        (source, start, end)
        for source in sources
        for start, end in source.code_lines
        if end - start >= _MIN_LINE_LENGTH
    ]
    warm_up, *firsts = random.Random(0).sample(range(len(lines) - _STRETCH), stretches + 1)
    chosen = [lines[warm_up], *(lines[first + row] for first in firsts for row in range(_STRETCH))]
    holes = [source.hole((start + end) // 2, end) for source, start, end in chosen]
    # Each gets an ending of its own, or the checker would know the completed file already.
    return [replace(hole, after=hole.after + "\n" * number) for number, hole in enumerate(holes)]


async def _measure(root, holes, backends):
    """The keys, by their kind and backend."""
    keys = defaultdict(list)
    async with AsyncExitStack() as stack:
        service = stack.enter_context(ModelService([""]))
        settings = {"provider": "openai-compatible", "baseUrl": service.url, "model": "scripted"}
        settings["checkerTimeout"] = PATIENCE
        clients = {}
        for name, env in backends.items():
            client = clients[name] = await stack.enter_async_context(
                editor(root, settings, command=_SERVE, env=env, stderr=DEVNULL)
            )
            await _retype(client, service, holes[0])
            await _until_idle(client)
        for start in range(1, len(holes), _STRETCH):
            for name, client in clients.items():
                for hole in holes[start : start + _STRETCH]:
                    first, *later = await _retype(client, service, hole)
                    keys[_JUMP if hole is holes[start] else _FIRST_KEY, name].append(first)
                    keys[_LATER_KEY, name] += later
                await _until_idle(client)
    return keys


async def _retype(client, service, hole):
    service.replies = [hole.truth[1:] + "\n"]
    client.edit(hole.name, hole.before + hole.after)
    position = client.position(hole.name, len(hole.before))
    await asyncio.sleep(SECONDS_A_KEY)
    keys = []
    for number, key in enumerate(hole.truth[: 1 + _TYPED_THROUGH]):
        ours, checkers = _cpu_seconds(client)
        began = time.monotonic()
        position = _press(client, hole.name, position, key)
        params = client.completion_params(hole.name, position)
        items = (await ask(client, "textDocument/inlineCompletion", params))["items"]
        seconds = time.monotonic() - began
        await asyncio.sleep(SECONDS_A_KEY - seconds)
        ours_now, checkers_now = _cpu_seconds(client)
        keys.append(Key(bool(items), seconds, ours_now - ours, checkers_now - checkers))
        if not items or not hole.truth[number + 1 :].startswith(items[0]["insertText"]):
            break
    client.edit(hole.name, hole.before + hole.truth + hole.after)
    return keys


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
    """Waits until the index and the checker have done what they do in a pause."""
    before = None
    while before != (now := _cpu_seconds(client)):
        before = now
        await asyncio.sleep(1.2)


def _report(measured):
    if len(measured) > 1:
        pooled = defaultdict(list)
        for keys in measured.values():
            for group, members in keys.items():
                pooled[group] += members
        measured = measured | {"All": pooled}
    print("Processor times are means. Times to an answer count the keys that got a suggestion.\n")
    print_table(
        (
            *("Code", "The key", "Backend", "Keys", "With a suggestion"),
            *("Our CPU", "The checker's CPU", "Median", "95th percentile"),
        ),
        (
            (name, *group, *_cells(keys[group]))
            for name, keys in measured.items()
            for group in sorted(keys)
        ),
    )


def _cells(keys):
    times = sorted(key.seconds for key in keys if key.is_answered)
    seconds = [fmean(key.our_cpu for key in keys), fmean(key.checker_cpu for key in keys)]
    seconds += [times[int(len(times) * share)] for share in (0.5, 0.95)]
    return len(keys), len(times), *(f"{1000 * each:.1f} ms" for each in seconds)


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, help="type in this file, and not in four packages")
    parser.add_argument("--stretches", type=int, default=4, help=f"of {_STRETCH} lines, in each")
    parser.add_argument("--baseline", type=Path, help="a checkout of another version")
    return parser.parse_args()


if __name__ == "__main__":
    asyncio.run(main(arguments()))
