"""A cold run of the GitHub Action's steps, beside the project's own checker.

python -m tests.benchmarks.ci CLONE [--base HEAD^] --checker 'mypy --cache-dir=/dev/null src'

The clone has its packages installed. The Action starts with no download, cache or data folder.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.runner import run_action


def _timed(label, run):
    began = time.perf_counter()
    result = run()
    lines = (result.stdout or result.stderr).splitlines() or [""]
    print(f"{label}: {time.perf_counter() - began:.1f} s, status {result.returncode}. {lines[0]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--base", default="HEAD^")
    parser.add_argument("--checker", required=True, help="a shell command, without a cache")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folders = ("AI_LSP_HOME", "PIP_CACHE_DIR", "npm_config_cache")
        cold = {variable: f"{name}/{variable}" for variable in folders}
        inputs = {"base": arguments.base}
        for step in ("Install the gate", "Verify"):
            _timed(
                step, lambda it=step: run_action(arguments.clone, Path(name), {}, inputs, cold, it)
            )
    options = {"shell": True, "cwd": arguments.clone, "capture_output": True, "text": True}
    _timed("Own checker", lambda: subprocess.run(arguments.checker, **options))


if __name__ == "__main__":
    main()
