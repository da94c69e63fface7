"""The system's real isolation, and the toolchains that the sandbox's tests run."""

import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from ai_lsp.task.sandbox.isolation import isolation, why_no_isolation
from tests.support.caches import CACHE

# What a task needs on Windows, which has no sandbox.
TASK_FLAGS = ("--allow-unsandboxed",) if sys.platform == "win32" else ()
needs_sandbox = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sandbox.")


def real_isolation():
    if sys.platform == "win32":
        return None
    if sys.platform == "linux" and not shutil.which("bwrap"):
        folder = from_conda_forge("bubblewrap", "bwrap", "bubblewrap")
        os.environ["PATH"] += f"{os.pathsep}{folder}"
    if reason := why_no_isolation():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NO ISOLATION: {reason}")
    return isolation()


def from_conda_forge(name, program, *packages):
    """Installs `packages` once, and returns the folder that holds `program`."""
    if sys.platform == "win32":
        pytest.skip("The program is installed from conda-forge only on Linux and macOS.")
    folder = CACHE / name
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "bin" / program).exists():
            if not shutil.which("micromamba") and not os.environ.get("CI"):
                pytest.skip(f"UNTESTED: {program} is missing, and needs micromamba to install.")
            create = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", folder]
            subprocess.run([*create, *packages], check=True)
    return folder / "bin"
