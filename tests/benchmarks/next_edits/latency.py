"""The time from the pause in typing to the first suggestion, and how much of it is the checker's.

Each case renames a function in an unsaved buffer, and takes the steps that the server takes.
"""

import argparse
import asyncio
import os
import random
import re
import statistics
import time
from contextlib import aclosing
from pathlib import Path

from ai_lsp.lsp.connection import Connection
from ai_lsp.next_edit.breakage import find_breakage, scopes_for
from ai_lsp.next_edit.finder import Finder
from ai_lsp.server.documents import Document
from ai_lsp.server.uncommitted import Uncommitted
from tests.benchmarks.next_edits.workspace import checkers_on_copy, sources
from tests.support.caches import HOME

_FUNCTION = re.compile(r"^(?:def|export function) ([a-z]+(?:_[a-z]|[A-Z])\w+)", re.MULTILINE)


class CheckerClock:
    """Runs while any request to a checker is unanswered."""

    def __init__(self):
        self.seconds, self._waiting = 0.0, 0
        request = Connection.request

        async def timed(connection, method, params):
            self.seconds -= 0 if self._waiting else time.perf_counter()
            self._waiting += 1
            try:
                return await request(connection, method, params)
            finally:
                self._waiting -= 1
                self.seconds += 0 if self._waiting else time.perf_counter()

        Connection.request = timed


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--cases", type=int, default=20)
    arguments = parser.parse_args()
    os.environ["AI_LSP_HOME"] = str(HOME)
    clock = CheckerClock()
    for clone in arguments.clones:
        buffers = {}
        async with checkers_on_copy(clone, buffers.copy) as checkers:
            texts, work, times = sources(checkers.root), Uncommitted(checkers.root), []
            for path, text in renames(texts):
                buffers.clear()
                buffers[path] = text
                await work.read_disk()  # The server does this during the pause.
                began, checker_before = time.perf_counter(), clock.seconds
                if await first_suggestion(checkers, work, Document(path.as_uri(), path, "", text)):
                    times.append((time.perf_counter() - began, clock.seconds - checker_before))
                if len(times) > arguments.cases:
                    break
        report(clone.name, sum(text.count("\n") for text in texts.values()), times)


def renames(texts):
    """Of functions that another file mentions."""
    found = [(path, match) for path, text in texts.items() for match in _FUNCTION.finditer(text)]
    random.Random(0).shuffle(found)
    for path, match in found:
        if sum(match[1] in text for text in texts.values()) > 1:
            yield path, f"{match.string[: match.end()]}Anew{match.string[match.end() :]}"


async def first_suggestion(checkers, work, document):
    changes = await work.changes([document])
    breakage = await find_breakage(checkers, changes, (await scopes_for(checkers, changes)).quick)
    await asyncio.to_thread(breakage.without_echoes)
    async with aclosing(Finder(checkers).suggest(breakage)) as batches:
        return await anext(batches, None)


def report(name, lines, times):
    (cold, _), *warm = times
    print(f"{name}, {lines} lines: the first took {cold:.1f} s. Of {len(warm)} more:")
    columns = {
        "in all": [whole for whole, _ in warm],
        "the checker's": [checker for _, checker in warm],
        "our own": [whole - checker for whole, checker in warm],
    }
    for title, seconds in columns.items():
        print(f"  {title}: median {statistics.median(seconds):.3f} s, worst {max(seconds):.3f} s")


if __name__ == "__main__":
    asyncio.run(main())
