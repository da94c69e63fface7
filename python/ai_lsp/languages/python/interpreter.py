"""Chooses the Python that runs a project's tests."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.languages.python.environment import find_interpreter, site_folders
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.settings.schema import Settings
from ai_lsp.system.mirror import Mirror
from ai_lsp.system.platforms import EXE
from ai_lsp.system.processes import child_environment
from ai_lsp.system.programs import Programs

PROGRAM_NAME = f"python{EXE}"
_ASK_FOR_SITES = (
    "import json, site; print(json.dumps([site.getusersitepackages(), *site.getsitepackages()]))"
)


@dataclass(frozen=True)
class Interpreter:
    """A Python program. `sites` are the folders of its installed packages."""

    program: Path
    prefix: Path
    sites: list[Path]
    is_virtual: bool

    @property
    def has_pytest(self) -> bool:
        return any((site / "pytest").exists() for site in self.sites)


def choose_interpreter(mirror: Mirror, project: Path, settings: Settings) -> Interpreter:
    """The checkers' one, unless that is merely the system's and could not run the tests."""
    files = ProjectFiles(mirror.original, settings, Programs())
    usual = _examine(find_interpreter(project, files), mirror)
    if settings.python_interpreter or usual.is_virtual or usual.has_pytest:
        return usual
    if _has_only_test_cases(mirror.counterpart(project)):
        return usual
    candidates = (program for program in _beside_pytest() if program.is_file())
    others = (_examine(program, mirror) for program in candidates if not mirror.has(program))
    return next((other for other in others if other.has_pytest), usual)


def run_isolated(program: Path, *arguments: str) -> bytes:
    try:
        return subprocess.check_output(
            [program, "-I", "-S", *arguments],
            env=child_environment(),
            stdin=subprocess.DEVNULL,
            timeout=120,
        )
    except subprocess.SubprocessError as error:
        raise InputError(f"{program} cannot make a virtual environment.") from error


def _examine(program: Path, mirror: Mirror) -> Interpreter:
    prefix, sites = site_folders(program)
    if (prefix / "pyvenv.cfg").is_file() and sites:
        return Interpreter(program, prefix, sites, is_virtual=True)
    if mirror.has(program):
        raise InputError(f"{program} is part of the repository. Set `python_interpreter`.")
    try:
        folders = map(Path, json.loads(run_isolated(program, "-c", _ASK_FOR_SITES)))
    except ValueError as error:
        raise InputError(f"{program} is not a Python. Set `python_interpreter`.") from error
    return Interpreter(program, prefix, list(filter(Path.is_dir, folders)), is_virtual=False)


def _has_only_test_cases(root: Path) -> bool:
    """Whether unittest can run all the tests, which may import the system's packages."""
    tests = filter(Path.is_file, (*root.rglob("test*.py"), *root.rglob("*_test.py")))
    texts = [text for file in tests if b"def test" in (text := file.read_bytes())]
    return bool(texts) and all(b"TestCase" in text and b"pytest" not in text for text in texts)


def _beside_pytest() -> Iterator[Path]:
    """The Python of the `pytest` on the PATH, and then our own."""
    if found := Programs().find("pytest"):
        script = Path(found).resolve()
        with script.open("rb") as file:
            if named := re.match(rb"#!(/\S*/python[\d.]*)\s", file.read(500)):
                yield Path(os.fsdecode(named[1]))
        # A version manager's shim has no packages beside it.
        if site_folders(beside := script.with_name(PROGRAM_NAME))[1]:
            yield beside
    yield Path(sys.executable)
