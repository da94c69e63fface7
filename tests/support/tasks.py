"""Small git projects, and `ai-lsp task` run on them with a scripted model."""

import contextlib
import gc
import io
import json
import os
from dataclasses import dataclass
from unittest import mock

from ai_lsp.cli import main
from tests.support.copies import contents, pytest_environment, repository
from tests.support.isolation import TASK_FLAGS, real_isolation
from tests.support.model_service import Call, ModelService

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
    """Variables that activate an environment with pytest."""
    return {"VIRTUAL_ENV": str(pytest_environment())}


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
    """Also proves that nothing of the user's has changed, unless the change was applied.

    The command runs in this process, which saves each test a second of imports.
    """
    real_isolation()
    before = contents(root)
    with (
        ModelService(replies) as service,
        mock.patch.dict(os.environ, with_pytest() | (env or {})),
        contextlib.chdir(root),
        contextlib.redirect_stdout(io.StringIO()) as output,
        contextlib.redirect_stderr(io.StringIO()) as steps,
    ):
        status = main.run(["task", goal, "--json", *service.flags, *TASK_FLAGS, *flags])
    gc.unfreeze()
    assert output.getvalue(), steps.getvalue()
    ending = Ending(status, json.loads(output.getvalue()), service.requests, steps.getvalue())
    assert ending.applied or user_edits or contents(root) == before
    assert ending.status == "done" or ending.exit_status == 1
    return ending
