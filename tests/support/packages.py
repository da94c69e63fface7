"""Gives a test's project real installed packages. Each set is installed once, in the cache."""

import re
import shutil
import subprocess
import sys

from filelock import FileLock
from uv import find_uv_bin

from ai_lsp.system.platforms import link
from tests.support.caches import CACHE

_PYTHON = {
    "django": "django==5.2.7",
    "lxml": "lxml==6.0.2",
    "mypy": "mypy==1.18.2",
    "protobuf": "protobuf==6.33.0",
    "pydantic": "pydantic==2.12.3",
    "pyright": "pyright==1.1.407",
    "pytest": "pytest==8.4.2",
    "sqlmodel": "sqlmodel==0.0.27",
    "ty": "ty==0.0.20",
}
_NPM = {"svelte": "svelte@5.41.0", "typescript@5.9": "typescript@5.9.3", "vue": "vue@3.5.22"}


def install(root, names):
    """Links a `.venv` or a `node_modules` into a project, and keeps git from listing it."""
    if not names:
        return
    is_python = names[0] in _PYTHON
    pins = sorted(_PYTHON[name] if is_python else _NPM.get(name, name) for name in names)
    name = ".venv" if is_python else "node_modules"
    home = CACHE / "packages" / re.sub(r"\W+", "-", " ".join(pins))
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "lock"):
        if not (home / "done").exists():
            for command in _commands(pins, is_python):
                subprocess.run(command, cwd=home, check=True, capture_output=True)
            (home / "done").touch()
    link(root / name, home / name)
    if (root / ".git/info").is_dir():
        with (root / ".git/info/exclude").open("a") as file:
            file.write(f"{name}\n")


def _commands(pins, is_python):
    if not is_python:
        return [[shutil.which("npm"), "install", "--prefix=.", "--ignore-scripts", *pins]]
    uv = find_uv_bin()
    return [
        [uv, "venv", "--clear", "--python", sys.executable, ".venv"],
        [uv, "pip", "install", "--python=.venv", *pins],
    ]
