"""Installs the checkers that come from npm, at the versions of their lock files.

An installation's folder is named for its lock file and appears whole or not at all.
"""

import asyncio
import hashlib
import json
import os
import shutil
from asyncio.subprocess import STDOUT
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.progress import Progress
from ai_lsp.system.folders import data_folder
from ai_lsp.system.processes import end, spawn
from ai_lsp.system.programs import Programs

NODE_ENVIRONMENT = {"ELECTRON_RUN_AS_NODE": "1"}

_ANY_PROGRAMS = Programs()
_INSTALL_SECONDS = 600
_NEEDS_NODE = "Install Node.js 20 or later, with npm, and run `ai-lsp setup`."


@dataclass(frozen=True)
class CheckerState:
    name: str
    version: str
    is_installed: bool
    remedy: str = ""


@dataclass(frozen=True)
class Package:
    """A checker on npm. `recipe` is a folder with its package.json and its lock file."""

    recipe: Path
    title: str
    runs_on_node: bool = True

    @cached_property
    def version(self) -> str:
        manifest = json.loads((self.recipe / "package.json").read_bytes())
        return str(next(iter(manifest["dependencies"].values())))

    @property
    def folder(self) -> Path:
        return data_folder() / "checkers" / f"{self.recipe.name}-{self.version}-{self._digest}"

    @property
    def modules(self) -> Path:
        return self.folder / "node_modules"

    @property
    def state(self) -> CheckerState:
        if not self.modules.is_dir():
            remedy = "Run `ai-lsp setup`." if _npm_command(_ANY_PROGRAMS) else _NEEDS_NODE
            return CheckerState(self.title, self.version, False, remedy)
        return state_of(self.title, self.version, node_program if self.runs_on_node else str)

    @cached_property
    def _digest(self) -> str:
        lock = (self.recipe / "package-lock.json").read_text("utf-8")
        return hashlib.sha256(lock.encode()).hexdigest()[:8]


class Installer:
    """Gets packages on first need, if the user allows it."""

    def __init__(
        self, may_install: Callable[[], bool], progress: Progress, programs: Programs
    ) -> None:
        self.programs = programs
        self._may_install, self._progress = may_install, progress

    async def modules(self, package: Package) -> Path:
        if not package.modules.is_dir():
            if not self._may_install():
                raise NotInstalledError(
                    f"{package.title} is not installed. "
                    'Run "AI LSP: Download Model and Checkers" or `ai-lsp setup`.'
                )
            await install(package, self._progress, self.programs)
        return package.modules


class NotInstalledError(CheckerError):
    """Nothing was tried, so there is no reason to wait before the next try."""


async def install(package: Package, progress: Progress, programs: Programs = _ANY_PROGRAMS) -> None:
    if package.modules.is_dir():
        return
    from filelock import AsyncFileLock

    progress(f"Installing {package.title} {package.version}", None)
    draft = package.folder.with_name(f"{package.folder.name}.partial")
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(f"{package.folder}.lock", run_in_executor=False):
            if not package.modules.is_dir():
                for leftover in (draft, package.folder):
                    shutil.rmtree(leftover, ignore_errors=True)
                shutil.copytree(package.recipe, draft, copy_function=shutil.copyfile)
                await _run_npm(package, draft, programs)
                draft.rename(package.folder)
    except OSError as error:
        raise CheckerError(f"Cannot install {package.title}: {error}.") from error
    progress(f"Installed {package.title} {package.version}", 1.0)


def node_program(programs: Programs = _ANY_PROGRAMS) -> str:
    """Node, or the editor's Electron, which acts as Node under `NODE_ENVIRONMENT`."""
    if program := os.environ.get("AI_LSP_NODE") or programs.find("node"):
        return program
    raise NotInstalledError(f"This checker runs on Node.js, which was not found. {_NEEDS_NODE}")


def state_of(name: str, version: str, find: Callable[[], object]) -> CheckerState:
    """`find` raises a `CheckerError` that says what is missing."""
    try:
        find()
    except CheckerError as error:
        return CheckerState(name, version, False, str(error))
    return CheckerState(name, version, True)


def _npm_command(programs: Programs) -> list[str]:
    node = os.environ.get("AI_LSP_NODE") or programs.find("node")
    if node and (script := os.environ.get("AI_LSP_NPM")):
        return [node, script]
    return [program] if (program := programs.find("npm")) else []


async def _run_npm(package: Package, folder: Path, programs: Programs) -> None:
    if not (npm := _npm_command(programs)):
        raise NotInstalledError(f"Cannot install {package.title} without npm. {_NEEDS_NODE}")
    options = ["--ignore-scripts", "--include=optional", "--no-bin-links", "--loglevel=error"]
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier"]
    # The whole environment, since a company's registry may need a token from it.
    environment = {**os.environ, **NODE_ENVIRONMENT, "PATH": programs.search_path()}
    process = await spawn(
        [*npm, "ci", *options, *quiet], cwd=folder, env=environment, stderr=STDOUT
    )
    try:
        async with asyncio.timeout(_INSTALL_SECONDS):
            output, _ = await process.communicate()
    except TimeoutError:
        output = b"it took more than ten minutes"
    finally:
        await end(process)
    if process.returncode:
        lines = output.decode(errors="replace").splitlines()
        cause = "; ".join(line.removeprefix("npm error").strip() for line in lines[:3])
        raise CheckerError(
            f"npm could not install {package.title} ({cause}). "
            "Check your connection, and run `ai-lsp setup`."
        )
