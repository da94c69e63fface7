"""A working day in minutes: seeded typing through the real server, while things go wrong.

python -m tests.benchmarks.soak [--keys 20000] [--files 50] [--seed 1] [--real-model]

The seed fixes the keys and the mishaps. How they interleave with the server's work varies.
"""

import argparse
import asyncio
import contextlib
import os
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from ai_lsp.languages.installation import install_checkers
from tests.benchmarks.soak_model import ModelProcess
from tests.benchmarks.soak_project import TEMPLATES, Repository, is_right, statement
from tests.support.caches import HOME
from tests.support.lsp_client import PATIENCE, editor
from tests.support.models import SMALL_MODEL, small_model_settings

SETTLED_AFTER = 2_000
MAX_GROWTH = 0.10
_CANCELLED = -32800


@dataclass
class Record:
    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)
    memory: dict = field(default_factory=dict)  # Resident bytes of the backend, by keystroke.
    slowest: float = 0.0


async def soak(root, *, keys, files=50, seed=1, keys_per_kill=500, real_model=False):
    await install_checkers()
    model = None if real_model else ModelProcess(seed)
    await (model.start() if model else small_model_settings())
    repository = Repository(root / "shop", files)
    try:
        with (root / "server.log").open("wb") as log:
            settings = model.settings if model else {"model": SMALL_MODEL}
            async with editor(repository.root, settings, stderr=log) as client:
                day = _Day(client, repository, model, random.Random(seed))
                await day.work(keys, keys_per_kill)
                await day.recover()
                day.note_children()
    finally:
        if model:
            await model.kill()
    day.record.faults += [f"Process {pid} was left." for pid in await _survivors(day.children)]
    if "Traceback" in (logged := (root / "server.log").read_text("utf-8")):
        day.record.faults.append(logged[logged.index("Traceback") :][:3000])
    return day.record


class _Day:
    def __init__(self, client, repository, model, dice):
        self.record, self.children = Record(), set()
        self._client, self._repository, self._model, self._dice = client, repository, model, dice
        self._server = psutil.Process(client.process.pid)
        self._answers = set()
        self._branches = [repository.branch]
        self._name = self._typed = ""

    async def work(self, keys, keys_per_kill):
        dice, counts = self._dice, self.record.counts
        mishaps = {self._switch: 100, self._rename: 200, self._kill: keys_per_kill}
        due = {mishap: dice.randint(1, gap) for mishap, gap in mishaps.items()}
        for key in range(1, keys + 1):
            line = statement(self._repository.branch)
            if not self._name or line == self._typed or not line.startswith(self._typed):
                self._begin(dice.choice(self._repository.names))
            self._type(line[len(self._typed)])
            counts["keystrokes"] += 1
            request, answer = self._ask()
            for mishap, gap in mishaps.items():  # They strike while the request is under way.
                if due[mishap] == key:
                    due[mishap] += dice.randint(gap // 2, gap * 3 // 2)
                    await mishap()
            await self._pace(request, answer)
            if key % 100 == 0:
                self._take_stock(key)
                await self._revive_model()
        await asyncio.gather(*self._answers)

    async def recover(self):
        """After all that, both languages must get checked suggestions again."""
        await self._revive_model()
        for suffix in TEMPLATES:
            before, deadline = self.record.counts["shown as PASS"], time.monotonic() + PATIENCE
            while self.record.counts["shown as PASS"] == before:
                if time.monotonic() > deadline:
                    self.record.faults.append(f"No recovery for {suffix}: {self._client.status}")
                    break
                self._begin(self._dice.choice([n for n in self._repository.names if suffix in n]))
                self._type(statement(self._repository.branch)[: -len("count()")])
                await self._ask()[1]
                await asyncio.sleep(0.2)

    def note_children(self):
        self.children.update(self._server.children(recursive=True))

    async def _pace(self, request, answer):
        """Most keys come too fast for an answer, and the editor cancels most of those requests."""
        luck, pause = self._dice.random(), self._dice.random() * 0.004
        if luck < (0.4 if self._typed.endswith(("stock.", "_")) else 0.05):
            await answer
            return
        await asyncio.wait([answer], timeout=pause)
        if luck < 0.85:
            self._client.notify("$/cancelRequest", {"id": request})
            await answer

    def _begin(self, name):
        """Turns to a file, whose line from last time is deleted."""
        if name in self._client.texts and self._dice.random() < 0.3:
            self._client.close(name)
        self._name, self._typed = name, ""
        self._cursor = self._client.edit(name, TEMPLATES[name[-3:]])
        active = {"uri": self._client.uri(name), "position": self._cursor}
        self._client.notify("aiLsp/activeDocument", active)

    def _type(self, text):
        document = {"uri": self._client.uri(self._name), "version": self._client.next_version()}
        change = {"range": {"start": self._cursor, "end": self._cursor}, "text": text}
        changed = {"textDocument": document, "contentChanges": [change]}
        self._client.notify("textDocument/didChange", changed)
        self._cursor = {**self._cursor, "character": self._cursor["character"] + len(text)}
        self._typed += text

    def _ask(self):
        params = self._client.completion_params(self._name, self._cursor)
        request, response = self._client.send("textDocument/inlineCompletion", params)
        first_branch = len(self._branches) - 1
        answer = asyncio.create_task(self._judge(response, self._typed, params, first_branch))
        self._answers.add(answer)
        answer.add_done_callback(self._answers.discard)
        return request, answer

    async def _judge(self, response, typed, params, first_branch):
        record, began = self.record, time.monotonic()
        try:
            reply = await asyncio.wait_for(response, PATIENCE)
        except TimeoutError:
            raise AssertionError(f"The server hung on {params}.") from None
        record.slowest = max(record.slowest, time.monotonic() - began)
        if error := reply.get("error"):
            assert isinstance(error, dict), error
            record.counts["cancelled"] += 1
            record.faults += [] if error["code"] == _CANCELLED else [str(error)]
            return
        state, items = reply["status"]["state"], reply["result"]["items"]
        record.counts[f"shown as {state}" if items else "held or silent"] += 1
        for item in items:
            line = typed + item["insertText"]
            # A switch during the request makes either branch a fair basis.
            branches = self._branches[first_branch:]
            if item["range"]["start"] != params["position"]:
                record.faults.append(f"{item} was given for {params}.")
            elif len(branches) > 1 and "Only partly checked" in reply["status"]["reason"]:
                record.counts["said to be partly checked, during a switch"] += 1
            elif state == "PASS" and not is_right(line, len(typed), len(line), branches):
                record.faults.append(f"PASS on {branches} for {typed!r} + {item['insertText']!r}.")

    async def _switch(self):
        self._repository.switch()
        self._branches.append(self._repository.branch)
        self.record.counts["branch switches"] += 1

    async def _rename(self):
        number = self.record.counts["renames"] = self.record.counts["renames"] + 1
        old = self._dice.choice([self._name, *self._dice.sample(self._repository.names, 2)])
        self._repository.rename(old, f"renamed {number}é{old[-3:]}")
        if old in self._client.texts:
            self._client.close(old)
        if old == self._name:
            self._begin(f"renamed {number}é{old[-3:]}")

    async def _kill(self):
        """In turn the model, and one of the server's own children."""
        self.note_children()
        counts, luck = self.record.counts, self._dice.random()
        if self._model and counts["models killed"] * 2 < counts["children killed"]:
            await self._model.kill()
            counts["models killed"] += 1
        elif children := sorted(self._server.children(), key=lambda child: child.pid):
            with contextlib.suppress(psutil.NoSuchProcess):
                children[int(luck * len(children))].kill()
                counts["children killed"] += 1

    async def _revive_model(self):
        if self._model:
            await self._model.start()

    def _take_stock(self, key):
        self.record.memory[key] = self._server.memory_info().rss
        self.note_children()
        self._client.received.clear()
        if key % SETTLED_AFTER == 0:
            size, faults = self.record.memory[key] / 1e6, len(self.record.faults)
            print(f"{key:,} keys, {size:.1f} MB, {faults} faults", file=sys.stderr)


async def _survivors(processes):
    deadline = time.monotonic() + 20
    while (left := [it.pid for it in processes if _runs(it)]) and time.monotonic() < deadline:
        await asyncio.sleep(0.1)
    return left


def _runs(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _report(record):
    rows = {name: f"{count:,}" for name, count in sorted(record.counts.items())}
    rows["slowest answer"] = f"{record.slowest:.1f} s"
    rows["processor time, all processes"] = f"{sum(os.times()[:4]):.0f} s"
    if settled := record.memory.get(SETTLED_AFTER):
        peak = max(size for key, size in record.memory.items() if key >= SETTLED_AFTER)
        growth = peak / settled - 1
        rows[f"backend's memory after {SETTLED_AFTER:,} keys"] = f"{settled / 1e6:.1f} MB"
        rows["its highest from then on"] = f"{peak / 1e6:.1f} MB ({growth:+.1%})"
        record.faults += [f"Memory grew by {growth:.1%}."] if growth > MAX_GROWTH else []
    rows["faults"] = len(record.faults)
    print("| Measure | Result |\n|---|---|")
    print(*(f"| {name} | {value} |" for name, value in rows.items()), sep="\n")
    print(*record.faults[:20], sep="\n", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--keys", type=int, default=20_000)
    parser.add_argument("--files", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--real-model", action="store_true", help=f"run {SMALL_MODEL}")
    os.environ["AI_LSP_HOME"] = str(HOME)
    with tempfile.TemporaryDirectory() as folder:
        record = asyncio.run(soak(Path(folder).resolve(), **vars(parser.parse_args())))
    _report(record)
    sys.exit(bool(record.faults))


if __name__ == "__main__":
    main()
