"""Repositories for a task's copy to be made of."""

import contextlib
import subprocess
import sys

from ai_lsp.settings.schema import Settings, TaskPermissions
from ai_lsp.task.copy import WorkCopy
from ai_lsp.task.sandbox import Sandbox
from tests.support.isolation import real_isolation
from tests.support.projects import write_files

WITH_PYTEST = Settings(python_interpreter=sys.executable)


def run_git(folder, *arguments, stdin=None):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@localhost")
    command = ["git", *identity, "-c", "protocol.file.allow=always", *arguments]
    return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, check=True).stdout


def repository(root, files, commit=True):
    run_git(write_files(root, files), "init", "-q")
    if commit:
        run_git(root, "add", "-A")
        run_git(root, "commit", "-qm", "Start")
    return root


def contents(root):
    """Every byte below `root`, git's own files included."""
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@contextlib.contextmanager
def copy_of(root, settings=WITH_PYTEST):
    copy = WorkCopy.create(root, settings)
    try:
        yield copy
    finally:
        copy.remove()


@contextlib.contextmanager
def sandbox_on(root, settings=WITH_PYTEST, isolated=True, timeout=120, **permissions):
    isolation = real_isolation() if isolated else None
    with copy_of(root, settings) as copy:
        yield Sandbox(copy, TaskPermissions(**permissions), timeout, isolation)
