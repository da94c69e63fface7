"""Vue, Svelte, Go and Rust on git clones whose packages are installed.

`ghost` offers their true lines as ghost text. `edits` makes random edits, and compares
each verdict with the project's own checker or compiler. `speed` times a warm step.
"""

import argparse
import asyncio
import json
import os
import re
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

import psutil

from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from ai_lsp.lsp.connection import Connection
from tests.benchmarks.clones import Clone
from tests.benchmarks.false_holds import Outcome, by_pipeline, explain
from tests.benchmarks.holes import Damage, Situation, damaged, line_hole
from tests.support.caches import HOME
from tests.support.projects import open_checkers

_WATCHERS = {
    ".vue": ("vue-tsc", "--noEmit", "--watch", "--preserveWatchOutput", "--pretty", "false"),
    ".svelte": ("svelte-check", "--tsconfig", "tsconfig.json", "--watch", "--output", "machine"),
}
_END_OF_RUN = re.compile(r"Watching for file changes| COMPLETED ")
_ERROR = re.compile(r'^(\S+)\(\d+,\d+\): error |^\d+ ERROR "([^"]+)"')
# What each kind of edit looks for, and what it puts there.
_EDITS = {
    "misspelt word": (r"(?<![\w$])[a-zA-Z]\w{3,}", r"\g<0>q"),
    "misspelt member": (r"(?<=[\w)\]]\.)[a-zA-Z]\w{3,}", r"\g<0>q"),
    "renamed export": (
        r"export (?:async )?(?:const|function|class|type|interface|let) \w+",
        r"\g<0>2",
    ),
    "renamed field": (r"(?m)^\s+\w+(?=\??: )", r"\g<0>2"),
    "added parameter": (r"function \w+\(|= (?:async )?\((?=.*=>)", r"\g<0>_extra: symbol, "),
    "changed type": (r"(?<=: )(?:string|number|boolean)\b", "symbol"),
    "deleted line": (r"(?m)^.*\S.*\n", ""),
}
_ANYWHERE = {kind: _EDITS[kind] for kind in ("misspelt word", "misspelt member", "deleted line")}
_COMPILED_EDITS = {
    ".go": {
        **_ANYWHERE,
        "renamed declaration": (r"(?m)^(?:func(?: \(.*?\))?|type|var|const) \w+", r"\g<0>2"),
        "added parameter": (r"(?m)^func(?: \(.*?\))? \w+\(", r"\g<0>extra uintptr, "),
        "changed type": (r"\b(?:string|int|bool)\b", "uintptr"),
    },
    ".rs": {
        **_ANYWHERE,
        "renamed declaration": (r"\b(?:fn|struct|enum|trait|type) \w+", r"\g<0>2"),
        "added parameter": (
            r"\bfn \w+\((?:&?(?:mut )?self, )?(?!&?(?:mut )?self)",
            r"\g<0>_: (), ",
        ),
        "changed type": (r"\b(?:String|usize|bool|char)\b", "f32"),
        "lost borrow or copy": (r"\.clone\(\)|\bmut |&(?=\w)", ""),
    },
}
# `go vet` is there to compile the tests, so it gets one small analyzer.
_COMPILERS = {
    ".go": "go build ./... && go vet -atomic ./...",
    ".rs": "cargo check --workspace --all-targets --quiet --message-format short",
}
_COMPILER_ERROR = re.compile(r"^(?:vet: )?(?:\./)?(\S+?):\d+:\d+: (?!warning)", re.MULTILINE)
_NOT_PRODUCT = (
    ":!*_test.go",
    ":!*examples/*",
    ":!*tests/*",
    ":!*fuzz/*",
    ":!*testdata/*",
    ":!benches/*",
)


def _sources(clone):
    """The files in the language that is measured."""
    names = clone.git("ls-files", "*.vue", "*.svelte") or clone.git(
        "ls-files", "*.go", "*.rs", *_NOT_PRODUCT
    )
    return [clone.root / name for name in names.splitlines()]


async def ghost(clone, options):
    random, files = Random(f"{options.seed} {clone.root.name}"), _sources(clone)
    sizes, counts = [path.stat().st_size for path in files], Counter()
    async with open_checkers(clone.root, checker_timeout=120) as checkers:
        for index in range(options.count):
            is_damaged, hole = index % 4 == 3, None
            while not hole:
                hole = line_hole(*random.choices(files, sizes), random.choice([*Situation]), random)
                hole = hole and (damaged(hole, Damage.USE, random) if is_damaged else hole)
            outcome, detail = await by_pipeline(hole, checkers)
            counts["misspelt" if is_damaged else "true", outcome.value] += 1
            if (outcome is Outcome.OTHER) if is_damaged else (outcome is not Outcome.TRUE):
                explain("misspelt" if is_damaged else "true", hole, outcome, detail)
    return dict(sorted(counts.items()))


class Watcher:
    """The project's own checker, kept running because a start takes many times an answer."""

    def __init__(self, clone):
        program, *arguments = _WATCHERS[_sources(clone)[0].suffix]
        self._process = subprocess.Popen(
            [clone.root / "node_modules/.bin" / program, *arguments],
            cwd=clone.root,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._written, self._baseline = None, self._errors()
        time.sleep(2)  # It begins to watch after its first report.

    def broken_by(self, change):
        """One run sees this edit and the undoing of the last, since both are written at once."""
        self._undo()
        self._written = change
        change.path.write_bytes(change.after.encode())
        return sorted(self._errors() - self._baseline)

    def _undo(self):
        if self._written:
            self._written.path.write_bytes(self._written.before.encode())

    def close(self):
        self._undo()
        for each in psutil.Process(self._process.pid).children(recursive=True):
            each.kill()
        self._process.kill()

    def _errors(self):
        """How many each file has."""
        errors = Counter()
        for line in self._process.stdout:
            if _END_OF_RUN.search(line):
                return errors
            errors.update("".join(groups) for groups in _ERROR.findall(line))
        raise SystemExit("The project's checker has ended.")


class Compiler:
    """The same for a language whose compiler keeps a cache. The clone must have no errors."""

    def __init__(self, clone):
        self._clone, self._command = clone, _COMPILERS[_sources(clone)[0].suffix]
        assert not clone.run(self._command).returncode, "The clone does not compile."

    def broken_by(self, change):
        try:
            change.path.write_bytes(change.after.encode())
            done = self._clone.run(self._command)
        finally:
            change.path.write_bytes(change.before.encode())
        return sorted(set(_COMPILER_ERROR.findall(done.stdout))) or ["?"] if done.returncode else []

    def close(self):
        pass


def _random_edits(clone, options):
    random = Random(f"{options.seed} {clone.root.name}")
    scripts = clone.git("ls-files", "src/*.ts", ":!*.d.ts", ":!*.spec.ts", ":!*.test.ts").split()
    files = [*_sources(clone), *(clone.root / name for name in scripts)]
    table = _COMPILED_EDITS.get(files[0].suffix, _EDITS)
    files = [path for path in files if "src" in path.parts or table is not _EDITS]
    texts = {path: path.read_bytes().decode() for path in files}
    for _ in range(options.count):
        places = []
        while not places:
            kind, (path, text) = random.choice([*table]), random.choice([*texts.items()])
            places = list(re.finditer(table[kind][0], text.partition("<style")[0]))
        place = random.choice(places)
        after = text[: place.start()] + place.expand(table[kind][1]) + text[place.end() :]
        line = text.count("\n", 0, place.end()) + 1
        yield f"{kind}, {path.relative_to(clone.root)}:{line}", FileChange(path, text, after)


def _labelled(clone, options):
    """Each edit with the files that it breaks. Those are kept in the clone's git folder."""
    record = clone.root / f".git/benchmark-edits-{clone.tip}-{options.seed}.json"
    known = json.loads(record.read_text()) if record.exists() else []
    edits = list(_random_edits(clone, options))
    if len(known) < len(edits):
        watcher = (Compiler if _sources(clone)[0].suffix in _COMPILERS else Watcher)(clone)
        try:
            for _, change in edits[len(known) :]:
                known.append(watcher.broken_by(change))
                record.write_text(json.dumps(known))
        finally:
            watcher.close()
    return [(*edit, broken) for edit, broken in zip(edits, known, strict=False)]


async def edits(clone, options):
    counts, labelled = Counter(), _labelled(clone, options)
    async with open_checkers(clone.root, checker_timeout=120) as checkers:
        for title, change, broken in labelled:
            verdict = (await Gate(checkers).judge([change], Stage.FINISHED)).verdict
            is_held = bool(verdict.findings)  # A HOLD for a failed checker is no catch.
            is_elsewhere = broken and change.path not in [clone.root / name for name in broken]
            for row in (
                ("fails", "only elsewhere")[: 1 + bool(is_elsewhere)] if broken else ["passes"]
            ):
                counts[row, "held" if is_held else "not held"] += 1
            if is_held != bool(broken):
                messages = [each.message[:150] for each in verdict.findings[:1]]
                print(f"  {title}: breaks {broken}; {verdict.reason} {messages}", flush=True)
    for _, change, _ in [each for each in labelled if each[2]][: options.cold]:
        async with open_checkers(clone.root, checker_timeout=120) as checkers:
            verdict = (await Gate(checkers).judge([change], Stage.FINISHED)).verdict
            counts["fails, cold start", "held" if verdict.findings else "not held"] += 1
    return dict(sorted(counts.items()))


async def speed(clone, options):
    """Medians in milliseconds. The server's share is the time during which it owes an answer."""
    waits, request = [], Connection.request

    async def timed(*arguments):
        began = time.perf_counter()
        try:
            return await request(*arguments)
        finally:
            waits.append((began, time.perf_counter()))

    Connection.request, rows = timed, []
    async with open_checkers(clone.root, checker_timeout=120) as checkers:
        gate = Gate(checkers)
        for _, change in _random_edits(clone, options):
            waits.clear()
            began = reached = time.perf_counter()
            await gate.judge([change], Stage.BEFORE_STEP)
            whole, in_server = time.perf_counter() - began, 0
            for start, end in sorted(waits):
                in_server, reached = (
                    in_server + max(0, end - max(start, reached)),
                    max(end, reached),
                )
            rows.append((whole, in_server, whole - in_server))
        began = time.perf_counter()
        await gate.judge([change], Stage.FINISHED)
        finished = round(1000 * (time.perf_counter() - began))
        memory = sum(each.memory_info().rss for each in psutil.Process().children(recursive=True))
    Connection.request = request
    medians = (round(1000 * statistics.median(column)) for column in zip(*rows[1:], strict=True))
    warm = dict(zip(("step", "in the server", "ours"), medians, strict=True))
    return {
        "first step": round(1000 * rows[0][0]),
        **warm,
        "finished": finished,
        "MB": memory // 2**20,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("ghost", "edits", "speed"))
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--seed", default="report")
    parser.add_argument("--count", type=int, default=60, help="of lines or edits, for each clone")
    parser.add_argument("--cold", type=int, default=0, help="breaking edits to try on a new server")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the clone is restored.
    os.environ.setdefault("AI_LSP_HOME", str(HOME))
    measure = {"ghost": ghost, "edits": edits, "speed": speed}[options.measure]
    for clone in map(Clone, options.clones):
        print(clone.root.name, clone.tip[:9], asyncio.run(measure(clone, options)), flush=True)


if __name__ == "__main__":
    main()
