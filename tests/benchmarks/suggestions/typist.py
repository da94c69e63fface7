"""Someone who writes a function's body key by key, and accepts whatever is right in time.

A line break with its indentation is one key, and so is Tab. Nothing is closed automatically.
"""

import asyncio
import re
import time
from dataclasses import dataclass, field

from tests.benchmarks.suggestions import workbench
from tests.benchmarks.suggestions.workbench import ask

SECONDS_A_KEY = 0.15
_KEY = re.compile(r"\n[ \t]*|.")


@dataclass
class Writing:
    """`lines` has the keys that each line saved, and those that it would have taken."""

    lines: list = field(default_factory=list)
    # For each key that called the model, the prompt tokens that were evaluated.
    evaluated: list = field(default_factory=list)


async def write(client, hole):
    writing, times, written = Writing(), [], ""
    writing.lines = [[0, len(line.lstrip()) + 1] for line in hole.truth.split("\n")]
    with workbench.opened(client, hole):
        place = {"uri": client.uri(hole.name), "offset": len(hole.before)}
        await ask(client, "benchmark/warm", place)
        await ask(client, "benchmark/calls")
        while rest := hole.truth[len(written) :]:
            times.append(time.time())
            text = await _suggestion(client, hole, written)
            if text and rest.startswith(text) and len(keys := _KEY.findall(text)) > 1:
                _count(writing.lines, written.count("\n"), keys)
                written += text
            else:
                written += _KEY.match(rest)[0]
    await _meter(client, writing, times)
    return writing


async def _suggestion(client, hole, written):
    """What is on the screen when the next key is due."""
    due = time.monotonic() + SECONDS_A_KEY
    client.edit(hole.name, hole.before + written + hole.after)
    position = client.position(hole.name, len(hole.before + written))
    params = client.completion_params(hole.name, position)
    request_id, response = client.send("textDocument/inlineCompletion", params)
    await asyncio.sleep(due - time.monotonic())
    if not response.done():
        client.notify("$/cancelRequest", {"id": request_id})
        return None
    items = response.result().get("result", {}).get("items")
    return items[0]["insertText"] if items else None


def _count(lines, line, keys):
    lines[line][0] -= 1  # For Tab.
    for key in keys:
        lines[line][0] += 1
        line += key.startswith("\n")


async def _meter(client, writing, times):
    calls = await ask(client, "benchmark/calls")
    for start, end in zip(times, [*times[1:], time.time()], strict=True):
        ours = [call for call in calls if start <= call["at"] < end and "evaluated" in call]
        if ours:
            writing.evaluated.append(sum(call["evaluated"] for call in ours))
