"""How long an agent waits for a hook, from the start of its process to its exit.

The command is the one that `ai-lsp connect` installs, run by a shell. Each edit adds a
statement before a `return` chosen at random; every other one calls a member that does not exist.
No edit is repeated, and each answer is checked.
"""

import argparse
import itertools
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ai_lsp.hosts import launcher
from ai_lsp.hosts.adapters.registry import HOSTS
from tests.benchmarks.corpus import PACKAGES
from tests.support.caches import HOME
from tests.support.hooks import DIALECTS, stop_daemon

PROJECTS = ("flask", "rich", "django-oscar", "@tanstack/query-core", "rxjs")
_COLD_RUNS = 3
_EDITS_PER_OTHER_RUN = 5
_RETURN = re.compile(r"^( +)return \w", re.MULTILINE)
_STATEMENTS = {
    ".py": ("print({})", "str.made_up_{}()"),
    ".ts": ("void {};", "Math.madeUp{}();"),
}
_CLAUDE = DIALECTS["claude"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edits", type=int, default=30, help="for each project")
    parser.add_argument("--only", nargs="*", default=PROJECTS, help="names of packages")
    arguments = parser.parse_args()
    columns = ("Edit, warm", "90th percentile", "Prompt", "Other tool", "Edit, cold", "Bare Python")
    print(f"| Project | {' | '.join(columns)} | Right answers |\n|{'---|' * (len(columns) + 2)}")
    with tempfile.TemporaryDirectory() as home:
        os.environ["AI_LSP_HOME"] = home
        (HOME / "checkers").mkdir(parents=True, exist_ok=True)
        Path(home, "checkers").symlink_to(HOME / "checkers")
        launcher.install()
        for package in PACKAGES:
            if package.name in arguments.only:
                print(_measure(package, arguments.edits), flush=True)


def _measure(package, count):
    edits, root = _edits(package), package.root
    hook = launcher.hook_command(HOSTS["claude"])
    prompt, other = _CLAUDE.payload("prompt", root), _CLAUDE.payload("before", root, ("Grep", {}))
    warm, prompts, others, cold, bare, right = [], [], [], [], [], 0
    try:
        _run(hook, next(edits)[0], [])  # It may install the checker.
        for _ in range(_COLD_RUNS):
            stop_daemon(root)
            _run(hook, next(edits)[0], cold)
        for number in range(count):
            payload, made_up = next(edits)
            reply = _run(hook, payload, warm)
            right += made_up in reply if made_up else not reply
            if number % _EDITS_PER_OTHER_RUN == 0:
                _run(hook, prompt, prompts)
                _run(hook, other, others)
                _run(f"{shlex.quote(sys.executable)} -c pass", {}, bare)
    finally:
        stop_daemon(root)
    medians = [statistics.median(times) for times in (warm, prompts, others, cold, bare)]
    medians.insert(1, statistics.quantiles(warm, n=10)[-1])
    cells = " | ".join(f"{each:,.0f} ms" for each in medians)
    return f"| {package.name} {package.version} | {cells} | {right} of {count} |"


def _edits(package):
    """Payloads without end, each with the name that it makes up, if any."""
    chance = random.Random(package.name)
    texts = {path: path.read_text("utf-8") for path in package.files()}
    places = [(path, found) for path in texts for found in _RETURN.finditer(texts[path])]
    for number in itertools.count():
        path, found = chance.choice(places)
        statement = _STATEMENTS[path.suffix][number % 2].format(number)
        text = texts[path]
        content = f"{text[: found.start()]}{found[1]}{statement}\n{text[found.start() :]}"
        tool = ("Write", {"file_path": str(path), "content": content})
        yield (
            _CLAUDE.payload("before", package.root, tool),
            statement.strip("();").rpartition(".")[2] * (number % 2),
        )


def _run(command, payload, times):
    stdin, began = json.dumps(payload), time.perf_counter()
    done = subprocess.run(
        command, shell=True, input=stdin, capture_output=True, text=True, check=True
    )
    times.append((time.perf_counter() - began) * 1000)
    return done.stdout


if __name__ == "__main__":
    main()
