"""How long an agent and `verify` wait in a real project, beside its checker's full run.

Each edit adds a harmless statement before a `return` in one of the given files, and goes through
the installed hook's command. The agent thinks between its calls. The clone is restored afterwards.
"""

import argparse
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from ai_lsp.hosts import launcher
from ai_lsp.hosts.adapters.registry import HOSTS
from tests.benchmarks.clones import Clone
from tests.support.caches import HOME
from tests.support.hooks import DIALECTS, stop_daemon

_RETURN = re.compile(r"[:{;]\n( +)return \w")
_CLAUDE = DIALECTS["claude"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("files", nargs="*", help="central files; with none, only `verify` is run")
    parser.add_argument("--checker", required=True, help="the command of the full run")
    parser.add_argument("--base", default="HEAD", help="for `verify`")
    parser.add_argument("--edits", type=int, default=8)
    parser.add_argument("--thinking", type=float, default=3, help="seconds between calls")
    arguments = parser.parse_args()
    clone = Clone(arguments.clone, checker=arguments.checker)
    with tempfile.TemporaryDirectory() as home:
        os.environ["AI_LSP_HOME"] = home
        Path(home, "checkers").symlink_to(HOME / "checkers")
        launcher.install()
        print(f"Full run: {_seconds(clone.errors)[0]:.2f} s", flush=True)
        try:
            if arguments.files:
                _agent(clone, arguments)
            _verify(clone, arguments.base)
        finally:
            stop_daemon(clone.root)
            clone.git("checkout", "--quiet", ".")


def _agent(clone, arguments):
    root, hook, chance = clone.root, launcher.hook_command(HOSTS["claude"]), random.Random(1)

    def call(*event):
        stdin = json.dumps(_CLAUDE.payload(event[0], root, *event[1:]))
        options = {"input": stdin, "capture_output": True, "text": True, "check": True}
        return _seconds(lambda: subprocess.run(hook, shell=True, **options).stdout)

    before, after, stops, refused = [], [], [], 0
    call("prompt")
    for number, name in zip(range(arguments.edits), itertools.cycle(arguments.files)):
        time.sleep(arguments.thinking)
        text = (root / name).read_text("utf-8")
        found = chance.choice(list(_RETURN.finditer(text)))
        statement = f"print({number})" if name.endswith(".py") else f"void {number};"
        content = f"{text[: found.end(1)]}{statement}\n{text[found.start(1) :]}"
        tool = ("Write", {"file_path": str(root / name), "content": content})
        seconds, reply = call("before", tool)
        before.append(seconds)
        (root / name).write_text(content, "utf-8")
        after.append(call("after", tool)[0])
        if number >= arguments.edits // 2:  # The later edits are each a turn of their own.
            time.sleep(arguments.thinking)
            seconds, ending = call("stop")
            stops.append(seconds)
            reply += ending
            call("prompt")
        refused += '"deny"' in reply or '"block"' in reply
    print(f"First edit: {before[0]:.2f} s. Refused: {refused} of {len(before)}")
    for title, times in (("Before an edit", before[1:]), ("After", after[1:]), ("Stop", stops)):
        print(f"{title}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")
    stop_daemon(root)


def _verify(clone, base):
    command = [sys.executable, "-I", "-m", "ai_lsp", "verify", "--base", base]
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, cwd=clone.root, stdout=output)
        while process.poll() is None:
            peak = max(peak, _megabytes(process))
            time.sleep(0.1)
        output.seek(0)
        verdict = output.readline().strip()
    print(f"Cold verify: {time.perf_counter() - began:.2f} s, {peak:.0f} MB. {verdict}")


def _megabytes(process):
    try:
        return sum(it.memory_info().rss for it in (process, *process.children(True))) / 2**20
    except psutil.Error:
        return 0


def _seconds(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


if __name__ == "__main__":
    main()
