"""Small git projects, and `ai-lsp task` run on them with a scripted model."""

import compileall
import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.caches import CACHE
from tests.support.command import ai_lsp
from tests.support.copies import contents, repository
from tests.support.isolation import real_isolation
from tests.support.model_service import Call, ModelService
from tests.support.projects import virtual_environment

MANIFEST = '[project]\nname = "calc"\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-ra"\n'

BUGGY = "def add(a: int, b: int) -> int:\n    return a - b\n"
CORRECT = BUGGY.replace("a - b", "a + b")
TEST = (
    "from calc import add\n\n\n"
    "def test_add():\n    assert add(2, 3) == 5\n\n\n"
    "def test_zero():\n    assert add(2, 0) == 2\n"
)

FIX = Call("edit", path="calc.py", old="a - b", new="a + b")
RUN_TESTS = Call("run", command="python -m pytest -q")
RUN_NOTHING = Call("run", command="python -c pass")
COMPLETE = Call("finish", completion_status="complete", summary="All done.")
GIVE_UP = Call("finish", completion_status="blocked", summary="I cannot go on.")


def calculator(root, files=None):
    """A committed project in which `test_add` fails."""
    usual = {"pyproject.toml": MANIFEST, "calc.py": BUGGY, "test_calc.py": TEST}
    return repository(root, usual | (files or {}))


def without_tests(root, files=None):
    return repository(root, {"pyproject.toml": MANIFEST, "calc.py": BUGGY, **(files or {})})


def with_pytest():
    """Variables that activate a small environment, made once from the tests' own packages."""
    folder = CACHE / f"pytest-{pytest.__version__}-{sys.implementation.cache_tag}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            ours, theirs = Path(pytest.__file__).parent.parent, virtual_environment(folder)
            for name in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments"):
                for part in (ours / name, *ours.glob(f"{name}-*.dist-info")):
                    shutil.copytree(part, theirs / part.name, dirs_exist_ok=True)
            shutil.copy(ours / "py.py", theirs)
            compileall.compile_dir(theirs, quiet=2)
            (folder / "ready").touch()
    return {"VIRTUAL_ENV": str(folder)}


@dataclass
class Ending:
    """Also has the fields of the command's JSON."""

    exit_status: int
    outcome: dict
    requests: list
    steps: str

    def __getattr__(self, name):
        return self.outcome[name]

    @property
    def answers(self):
        """What the model's calls gave, in order."""
        messages = self.requests[-1].body["messages"]
        return [message["content"] for message in messages if message["role"] == "tool"]


def run_task(root, replies, *flags, goal="Fix the failing tests", env=None, user_edits=False):
    """Also proves that nothing of the user's has changed, unless the change was applied."""
    real_isolation()
    before = contents(root)
    with ModelService(replies) as service:
        arguments = ("task", goal, "--json", *service.flags, *flags)
        result = ai_lsp(*arguments, cwd=root, env=with_pytest() | (env or {}))
    assert result.stdout, result.stderr
    ending = Ending(result.returncode, json.loads(result.stdout), service.requests, result.stderr)
    assert ending.applied or user_edits or contents(root) == before
    assert ending.status == "done" or ending.exit_status == 1
    return ending
