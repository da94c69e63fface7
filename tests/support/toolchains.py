"""The real servers that users bring themselves. They come from conda-forge and from Debian."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.caches import CACHE
from tests.support.isolation import from_conda_forge


def go_folders():
    return [from_conda_forge("gopls", "gopls", "gopls", "go-nocgo")]


def rust_folders():
    server = from_debian("rust-analyzer", "rust-web-analyzer")
    return [
        from_conda_forge("rust-with-source", "cargo", "rust=1.96", "rust-src=1.96"),
        server.parent,
    ]


def clangd():
    return from_debian("clangd-22", "clangd-22")


def with_path(folders):
    """For a fixture to yield from: puts the folders first on PATH."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
        yield


def from_debian(program, package):
    """Only CI installs into the system."""
    if sys.platform == "win32":
        pytest.skip("The program is installed from Debian only on Linux.")
    path = Path("/usr/bin", program)
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "apt.lock"):
        if not path.exists():
            if not (os.environ.get("CI") and _debian_has(package)):
                pytest.skip(f"UNTESTED: {program} is missing. Install Debian's {package}.")
            _apt("install", "--no-install-recommends", package)
    return path


def _debian_has(package):
    if not Path("/etc/debian_version").exists() or not shutil.which("apt-get"):
        return False
    _apt("update")
    return subprocess.run(["apt-cache", "show", package], capture_output=True).returncode == 0


def _apt(*arguments):
    command = [*([] if os.getuid() == 0 else ["sudo"]), "apt-get", "-qq", *arguments]
    subprocess.run(command, check=True, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
