"""Repositories for a task's copy to be made of."""

import compileall
import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from ai_lsp.settings.schema import Settings, TaskPermissions
from ai_lsp.task.copy import WorkCopy
from ai_lsp.task.sandbox.runner import Sandbox
from tests.support.caches import CACHE
from tests.support.isolation import real_isolation
from tests.support.projects import virtual_environment, write_files


def pytest_environment():
    """Made once from the tests' own packages, without the plugins that slow pytest's start."""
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
    return folder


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
def copy_of(root, settings=None):
    settings = settings or Settings(python_interpreter=str(pytest_environment()))
    copy = WorkCopy.create(root, settings)
    try:
        yield copy
    finally:
        copy.remove()


@contextlib.contextmanager
def sandbox_on(root, settings=None, isolated=True, timeout=120, **permissions):
    isolation = real_isolation() if isolated else None
    with copy_of(root, settings) as copy:
        yield Sandbox(copy, TaskPermissions(**permissions), timeout, isolation)
