"""A git clone as a benchmark's subject: its commits, its packages and its own checker."""

import os
import re
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

from uv import find_uv_bin

# For the file that marks a project, the command that installs its packages. The first wins.
_INSTALLERS = (
    {
        "uv.lock": "uv sync --frozen --all-extras --all-groups --all-packages --inexact",
        "pyproject.toml": "uv pip install --all-extras -r pyproject.toml {groups} -e .",
        "requirements.txt": "uv pip install -r requirements.txt",
        "setup.py": "uv pip install -e .",
    },
    {
        "pnpm-lock.yaml": "pnpm install --ignore-scripts --frozen-lockfile",
        "package.json": "npm install --ignore-scripts --no-save --legacy-peer-deps --no-audit",
    },
    {"go.mod": "go mod download"},
    {"Cargo.toml": "cargo fetch"},
)
_DIAGNOSTIC = re.compile(r"\berror\b|^\S+:\d+:\d+: ", re.IGNORECASE)
_SUMMARY = re.compile(r"\d+ (errors?|diagnostics?)\b|previous error")


class Clone:
    """It is checked out at other commits, so it must hold no work of its own."""

    def __init__(self, path, install=None, checker=None):
        self.root = Path(path).resolve()
        self._install, self.checker = install, checker
        if self.git("status", "--porcelain", "--untracked-files=no"):
            raise SystemExit(f"{self.root} has uncommitted changes.")
        self.tip = self.git("rev-parse", "HEAD")

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True).strip()

    def check_out(self, commit):
        self.git("checkout", "--quiet", "--force", "--detach", commit)

    def commits(self):
        """Each commit of the main line with the files that it changes, the newest first."""
        for commit in self.git("rev-list", "--first-parent", "--min-parents=1", self.tip).split():
            names = self.git("diff", "--name-only", "--no-renames", "-z", f"{commit}~", commit)
            yield commit, [self.root / name for name in names.split("\0") if name]

    def install(self):
        """Installs the packages of the commit that is checked out, unless they are as before."""
        marks = [next(filter(self._has, table), None) for table in _INSTALLERS]
        state = self.git("ls-tree", "HEAD", *filter(None, marks)) + str(self._install)
        record = Path(self.root, self.git("rev-parse", "--git-dir"), "benchmark-packages")
        if record.exists() and record.read_text() == state:
            return
        commands = [table[mark] for table, mark in zip(_INSTALLERS, marks, strict=True) if mark]
        if marks[0] and not self._has(".venv"):
            self.run(f"uv venv --python {sys.executable}")
        for command in [self._install] if self._install else commands:
            if (done := self.run(command.replace("{groups}", self._groups()))).returncode:
                print(f"`{command}` failed: {done.stdout[-300:]}", file=sys.stderr)
        self.git("checkout", "--quiet", ".")
        record.write_text(state)

    def errors(self):
        """What the project's checker prints as errors, without the numbers that shift."""
        done = self.run(self.checker)
        lines = done.stdout.splitlines() if done.returncode else ()
        found = (line for line in lines if _DIAGNOSTIC.search(line) and not _SUMMARY.search(line))
        return Counter(re.sub(r"\d+", "", line) for line in found if " note: " not in line)

    def run(self, command):
        folders = (self.root / ".venv/bin", self.root / "node_modules/.bin")
        path = os.pathsep.join(
            [*map(str, folders), str(Path(find_uv_bin()).parent), os.environ["PATH"]]
        )
        environment = {**os.environ, "PATH": path, "VIRTUAL_ENV": str(self.root / ".venv")}
        environment.pop("PYTHONPATH", None)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        return subprocess.run(command, shell=True, cwd=self.root, env=environment, **options)

    def _has(self, name):
        return (self.root / name).exists()

    def _groups(self):
        text = (self.root / "pyproject.toml").read_text() if self._has("pyproject.toml") else ""
        groups = tomllib.loads(text).get("dependency-groups", {})
        return " ".join(f"--group {name}" for name in groups)
