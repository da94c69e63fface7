"""Recorded model outputs through the replay pipeline, beside the same outputs taken raw.

    python -m tests.benchmarks.recorded recorded-infill.jsonl.gz recorded-chat.jsonl.gz

A row with a `test` is right when that test passes on the accepted file. This runs code that a
model wrote, so use a machine that you can spare. Other rows are compared with their `truth`.
"""

import argparse
import ast
import asyncio
import gzip
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from ai_lsp.completion.review import Recording, replay
from ai_lsp.domain.completion import Silence
from ai_lsp.languages.registry import syntax_for
from ai_lsp.settings.schema import Settings
from tests.support.caches import CACHE, HOME

TIME_LIMIT = 5
# A wrong loop may fill the memory long before its time is up.
LIMITS = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)); "
    f"resource.setrlimit(resource.RLIMIT_CPU, ({TIME_LIMIT}, {TIME_LIMIT})); "
    if sys.platform == "linux"
    else ""
)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth row")
    arguments = parser.parse_args()
    os.environ.setdefault("AI_LSP_HOME", str(HOME))
    for path in arguments.files:
        rows = read_rows(path)[:: arguments.every]
        print(f"\n{path.name}, {len(rows)} rows\n")
        report(rows, asyncio.run(reviewed(rows)))


def read_rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


async def reviewed(rows):
    """For each row, the file once the suggestion is accepted, or None if none is shown."""
    fields = ("id", "language", "before", "after", "model")
    recordings = [Recording(*(row[field] for field in fields)) for row in rows]
    files = []
    async for recording, outcome in replay(recordings, Settings()):
        is_shown = not isinstance(outcome, Silence) and not outcome.verdict.held
        files.append(recording.accepting(outcome.suggestion) if is_shown else None)
    return files


def report(rows, files):
    raw = [merged(row, row["model"]) if row["model"].strip() else None for row in rows]
    has_tests = all("test" in row for row in rows)
    columns = ["Right and shown", "Wrong and shown"] if has_tests else []
    columns += ["Shown", "Shown with broken syntax", "Exact"]
    print("| Model | Output |", " | ".join(columns), "|")
    print("|---" * (len(columns) + 2) + "|")
    for source in [None, *sorted({row["source"] for row in rows})]:
        for name, results in (("Raw", raw), ("AI LSP", files)):
            pairs = [
                pair
                for pair in zip(rows, results, strict=True)
                if source in (None, pair[0]["source"])
            ]
            counts = Counter(label for row, file in pairs for label in labels(row, file))
            shares = " | ".join(f"{counts[column] / len(pairs):.1%}" for column in columns)
            print(f"| {source or 'All'} | {name} | {shares} |")


def labels(row, file):
    if file is None:
        return
    yield "Shown"
    truth = merged(row, row["truth"])
    if code_lines(file) == code_lines(truth):
        yield "Exact"
    if not is_well_formed(file, row["language"]) and is_well_formed(truth, row["language"]):
        yield "Shown with broken syntax"
    if "test" in row:
        yield "Right and shown" if passes(f"{file}\n{row['test']}") else "Wrong and shown"


def merged(row, text):
    return row["before"] + text + row["after"]


def code_lines(file):
    return [line.rstrip() for line in file.splitlines() if line.strip()]


def is_well_formed(file, language):
    if language != "python":
        return not syntax_for(language).errors(file)
    try:
        ast.parse(file)
    except (SyntaxError, ValueError):
        return False
    return True


def passes(program):
    result = CACHE / "recorded" / hashlib.sha256(program.encode()).hexdigest()
    if not result.exists():
        result.parent.mkdir(parents=True, exist_ok=True)
        result.write_text("passed" if runs(program) else "failed")
    return result.read_text() == "passed"


def runs(program):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.py").write_text(program, encoding="utf-8")
        start = LIMITS + "import random; random.seed(0); exec(open('case.py', 'rb').read())"
        try:
            return not subprocess.run(
                [sys.executable, "-I", "-S", "-c", start],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=6 * TIME_LIMIT,
            ).returncode
        except subprocess.TimeoutExpired:
            return False


if __name__ == "__main__":
    main()
