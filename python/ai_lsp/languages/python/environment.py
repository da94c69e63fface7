"""Finds the Python whose packages a project imports. It is never AI LSP's own environment."""

import base64
import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.temp_workspace import TempWorkspace
from ai_lsp.system.platforms import link
from ai_lsp.system.processes import child_environment
from ai_lsp.system.programs import Programs

_LOCAL_ENVIRONMENTS = (".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default")
_NAMES = ("python.exe", "python.bat") if sys.platform == "win32" else ("python3", "python")
_PROGRAMS = ("Scripts/python.exe", "python.exe") if sys.platform == "win32" else ("bin/python",)


def find_interpreter(project: Path, files: ProjectFiles, configured: Sequence[Path] = ()) -> Path:
    """`configured` are environments that the project names for its checker."""
    if chosen := files.settings.python_interpreter:
        return _chosen(chosen, files.root, files.programs)
    folders = [project, *(above for above in project.parents if above.is_relative_to(files.root))]
    for environment in (*configured, *_environments(folders, files)):
        # Only a setting may name the program itself: a file called .env is none.
        is_program = environment in configured and environment.is_file()
        if found := environment if is_program else _interpreter_in(environment):
            return found
    return _on_path(project, files.programs, os.environ.get("PATH", ""))


def site_folders(interpreter: Path) -> tuple[Path, list[Path]]:
    """The environment's own folder, and those of its installed packages."""
    is_nested = interpreter.parent.name in ("bin", "Scripts")
    prefix = interpreter.parent.parent if is_nested else interpreter.parent
    found = (*prefix.glob("lib/py*/*-packages"), *prefix.glob("Lib/site-packages"))
    return prefix, [folder for folder in found if not folder.parent.is_symlink()]


def interpreter_for(view: PathMapper, interpreter: Path) -> Path:
    """A Python that imports the workspace's own packages from this view.

    For a copy of the workspace, it repeats an environment whose editable installs point there.
    """
    if not isinstance(view, TempWorkspace):
        return interpreter
    prefix, sites = site_folders(interpreter)
    redirected = {file: _redirected(file, view) for site in sites for file in site.glob("*.pth")}
    if not any(redirected.values()):
        return interpreter
    copy = view.new_folder()
    for site in sites:
        (copy / site.relative_to(prefix)).mkdir(parents=True, exist_ok=True)
        for entry in site.iterdir():
            if text := redirected.get(entry):
                (copy / entry.relative_to(prefix)).write_text(text, "utf-8")
            else:
                link(copy / entry.relative_to(prefix), entry)
    if (prefix / "pyvenv.cfg").exists():
        shutil.copyfile(prefix / "pyvenv.cfg", copy / "pyvenv.cfg")
    else:
        (copy / "pyvenv.cfg").write_text(f"home = {interpreter.parent}\n", "utf-8")
    program = copy / interpreter.relative_to(prefix)
    link(program, interpreter.resolve())
    return program


def _redirected(file: Path, view: TempWorkspace) -> str:
    """A .pth file's text with the workspace's folders moved to the copy; empty if it names none."""
    lines = file.read_text("utf-8", "replace").splitlines()
    moved = []
    for line in lines:
        target = (file.parent / line.strip()).resolve()
        copy = None if "site-packages" in target.parts else view.copy_of(target)
        moved.append(str(copy or line))
    return "\n".join(moved) + "\n" if moved != lines else ""


def _chosen(choice: str, root: Path, programs: Programs) -> Path:
    path = root / Path(choice).expanduser()
    if found := path if path.is_file() else _interpreter_in(path):
        return _behind_launcher(found, root, programs) or found
    if (program := programs.find(choice)) and (
        found := _behind_launcher(Path(program), root, programs)
    ):
        return found
    raise CheckerError(f"There is no Python at {choice}. Choose another interpreter.")


def _environments(folders: Sequence[Path], files: ProjectFiles) -> Iterator[Path]:
    for folder in folders:
        for name in _LOCAL_ENVIRONMENTS:
            if files.has(folder, name.partition("/")[0]):
                yield folder / name
        yield from _poetry_environments(folder, files)
        yield from _conda_environments(folder, files)
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if (activated := os.environ.get(variable)) and not _is_ours(Path(activated)):
            yield Path(activated)


def _poetry_environments(folder: Path, files: ProjectFiles) -> list[Path]:
    """Poetry names each after its project's name and place; the last one used comes first."""
    if not files.has(folder, "poetry.lock"):
        return []
    digest = hashlib.sha256(os.path.normcase(folder.resolve()).encode()).digest()
    mark = base64.urlsafe_b64encode(digest).decode()[:8]
    cache = Path(os.environ.get("POETRY_CACHE_DIR") or _poetry_cache())
    store = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or cache / "virtualenvs")
    return sorted(store.glob(f"*-{mark}-py*"), key=lambda found: -found.lstat().st_mtime)


def _poetry_cache() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA", ""), "pypoetry/Cache")
    if sys.platform == "darwin":
        return Path.home() / "Library/Caches/pypoetry"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pypoetry"


def _conda_environments(folder: Path, files: ProjectFiles) -> Iterator[Path]:
    for file in ("environment.yml", "environment.yaml"):
        text = files.text(folder / file)
        if named := re.search(r"""^name:\s*["']?([^\s"'#]+)""", text, re.MULTILINE):
            known = files.text(Path.home() / ".conda/environments.txt").splitlines()
            yield from (Path(line) for line in known if Path(line).name == named[1])


def _interpreter_in(environment: Path) -> Path | None:
    return next((path for name in _PROGRAMS if (path := environment / name).is_file()), None)


def _is_ours(environment: Path) -> bool:
    return sys.prefix != sys.base_prefix and environment.resolve() == Path(sys.prefix).resolve()


@functools.lru_cache(maxsize=64)
def _on_path(project: Path, programs: Programs, search_path: str) -> Path:
    """`search_path` only keeps the cache honest."""
    for folder in programs.folders():
        for name in () if _is_ours(folder.parent) else _NAMES:
            program = folder / name
            if program.is_file() and (found := _behind_launcher(program, project, programs)):
                return found
    # The Python under our environment has none of our packages, and keeps ty from taking them.
    return Path(getattr(sys, "_base_executable", sys.executable))


@functools.lru_cache(maxsize=64)
def _behind_launcher(program: Path, project: Path, programs: Programs) -> Path | None:
    """Asks a launcher, such as pyenv's shim, which Python it starts in this project."""
    if site_folders(program)[1] and not (sys.platform == "darwin" and program.match("/usr/bin/*")):
        return program
    if not programs.may_run(program):
        return None
    # Checkers look for packages beside the program, so only an environment's own link may stay.
    question = (
        "import os, sys; path = sys.executable; "
        "path = os.path.realpath(path) if sys.prefix == sys.base_prefix else path; "
        "sys.stdout.buffer.write(os.fsencode(path))"
    )
    try:
        answer = subprocess.run(
            [program, "-I", "-c", question],
            cwd=programs.working_folder(project),
            env=child_environment() | {"PATH": programs.search_path()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return found if (found := Path(os.fsdecode(answer.stdout))).is_file() else None
