"""What the benchmarks of next edits share: a copy of a clone, and a log to resume from."""

import contextlib
import json
import subprocess
import tempfile
from pathlib import Path

from ai_lsp.system.files import saved
from tests.support.projects import open_checkers

SOURCES = ("*.py", "*.ts", "*.tsx")
_ALSO_READ = ("*.pyi", "*.js", "*.json", "*.toml", ".gitignore")


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=True).stdout


@contextlib.asynccontextmanager
async def checkers_on_copy(clone, buffers=dict):
    """The copy shares only the installed packages."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / clone.name
        git(clone, "clone", "--quiet", "--shared", "--no-checkout", ".", root)
        git(root, "sparse-checkout", "set", "--no-cone", *SOURCES, *_ALSO_READ)
        git(root, "checkout", "--quiet")
        for name in (".venv", "node_modules"):
            if (clone / name).exists():
                (root / name).symlink_to(clone.resolve() / name)
        async with open_checkers(root, buffers) as checkers:
            yield checkers


def sources(root):
    names = git(root, "ls-files", "-z", *SOURCES).decode().split("\0")[:-1]
    return {root / name: text for name in names if (text := saved(root / name))}


def write(texts):
    for path, text in texts.items():
        path.write_bytes(text.encode())


class Log:
    """Rows of JSON, each with a `key`. A run leaves out those that an earlier one has logged."""

    def __init__(self, path):
        self._path = path
        lines = path.read_text().splitlines() if path.exists() else ()
        self.rows = {row["key"]: row for row in map(json.loads, lines)}

    def add(self, key, **row):
        self.rows[key] = {"key": key, **row}
        with self._path.open("a") as file:
            print(json.dumps(self.rows[key]), file=file)


def share(part, whole):
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "none"
