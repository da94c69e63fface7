"""Makes a twin of the project's Python environment, in which the project itself is the copy.

Packages are links to the installed ones. Whatever names the original is rewritten: `.pth` files,
the import hooks of editable installs, and the scripts that start an interpreter.
"""

import os
import re
import shlex
import shutil
import sys
import urllib.parse
import urllib.request
from collections.abc import Iterator, Sequence
from pathlib import Path

from ai_lsp.languages.python.environment import site_folders
from ai_lsp.languages.python.interpreter import (
    PROGRAM_NAME,
    Interpreter,
    choose_interpreter,
    run_isolated,
)
from ai_lsp.languages.toolchain import Environment, inner_projects, text_of
from ai_lsp.settings.schema import Settings
from ai_lsp.system.mirror import Mirror
from ai_lsp.system.platforms import SCRIPTS, link

_REDIRECTION = re.compile(r".*\.(pth|egg-link)|_.*(editable|finder).*\.py")
_PYTHON_SCRIPT = re.compile(rb"#![^\n]*python|#!/bin/sh\n'''exec'")
# A manifest that only configures a linter makes no project.
_MANIFESTS = {
    "pyproject.toml": r"^\[(project\]|build-system|tool\.(poetry|pytest))",
    "setup.cfg": r"^\[(metadata|tool:pytest)",
    "tox.ini": r"^\[(tox|pytest)",
    **dict.fromkeys(("setup.py", "pytest.ini", "Pipfile", "requirements.txt", "manage.py"), ""),
}


def is_project(folder: Path) -> bool:
    is_package = (folder / "__init__.py").exists()  # It is imported from the folder above.
    return not is_package and any(
        (folder / name).is_file() and re.search(mark, text_of(folder / name), re.MULTILINE)
        for name, mark in _MANIFESTS.items()
    )


def lend_environments(
    mirror: Mirror, root: Path, files: Sequence[str], twins: Path, settings: Settings
) -> dict[Path, Environment]:
    """Makes the twins, and returns each by its project's folder relative to `root`."""
    if not any(name.endswith(".py") for name in files):
        return {}
    paths = (mirror.original / name for name in files)
    names = [path.relative_to(root) for path in paths if path.is_relative_to(root)]
    inner = inner_projects(mirror.counterpart(root), names, is_project)
    chosen = {at: choose_interpreter(mirror, root / at, settings) for at in (*inner, Path())}
    if inner and not chosen[Path()].prefix.is_relative_to(mirror.original):
        chosen[Path()] = chosen[inner[0]]  # The root has no environment of its own.
    made: dict[Path, Environment] = {}
    for each in chosen.values():
        if each.program not in made:
            made[each.program] = _twin(mirror, each, twins / str(len(made)))
    return {at: made[each.program] for at, each in chosen.items()}


def _twin(mirror: Mirror, chosen: Interpreter, twin: Path) -> Environment:
    interpreter, prefix, sites = chosen.program, chosen.prefix, chosen.sites
    python = twin / SCRIPTS / PROGRAM_NAME
    if chosen.is_virtual:
        site = twin / sites[0].relative_to(prefix)
        _repeat_environment(mirror, interpreter, prefix, python)
    else:
        run_isolated(interpreter, "-m", "venv", "--without-pip", str(twin))
        site = site_folders(python)[1][0]
    site.mkdir(parents=True, exist_ok=True)
    mirror.borrowed.update(sites)
    for installed in sites:
        _lend_packages(mirror, installed, site, prefix)
    for script in (prefix / SCRIPTS).glob("*"):
        _lend_script(mirror, script, interpreter, python)
    # Its script may lie elsewhere, as after `pip install --user`, and would start another Python.
    if chosen.has_pytest and not python.with_stem("pytest").exists():
        if sys.platform == "win32":
            python.with_name("pytest.cmd").write_text(f'@"%~dp0{python.name}" -m pytest %*\n')
        else:
            _write_script(python.with_name("pytest"), str(python), "-m", "pytest")
    variables, settings = {"VIRTUAL_ENV": str(twin)}, {"python_interpreter": str(python)}
    return Environment(twin, python, _links_to_base(twin), variables, settings)


def _links_to_base(twin: Path) -> list[Path]:
    """The link through which the base Python is reached, such as uv's for each minor version."""
    settings = (twin / "pyvenv.cfg").read_text(errors="replace")
    home = re.search(r"^home\s*=\s*(.+?)\s*$", settings, re.MULTILINE)
    return [base] if home and (base := Path(home[1]).parent).is_symlink() else []


def _repeat_environment(mirror: Mirror, interpreter: Path, prefix: Path, python: Path) -> None:
    twin = python.parent.parent
    link(python, interpreter.resolve())
    link(python.with_stem("python3"), interpreter.resolve())
    shutil.copyfile(prefix / "pyvenv.cfg", twin / "pyvenv.cfg")
    for data in ("share", "etc", "include"):
        if (prefix / data).is_dir():
            link(twin / data, prefix / data)
    mirror.borrowed.add(prefix)


def _lend_packages(mirror: Mirror, installed: Path, site: Path, prefix: Path) -> None:
    own = dict(_installed_from_project(mirror, installed))
    for entry in installed.iterdir():
        place = site / entry.name
        if os.path.lexists(place) or entry.name == "__pycache__":
            continue
        if _REDIRECTION.fullmatch(entry.name) and entry.is_file():
            text = entry.read_bytes().decode(errors="surrogateescape")
            place.write_bytes(
                _redirected(text, entry, mirror, prefix).encode(errors="surrogateescape")
            )
        elif entry.is_symlink() and not entry.resolve().is_relative_to(prefix.resolve()):
            link(place, _redirect(entry.resolve(), mirror, prefix))
        else:
            link(place, own.get(entry.name, entry))


def _installed_from_project(mirror: Mirror, installed: Path) -> Iterator[tuple[str, Path]]:
    """The packages that a plain `pip install .` made of the project, each with its source."""
    for origin in installed.glob("*.dist-info/direct_url.json"):
        found = re.search(r'"url":\s*"file:([^"]*)"', origin.read_text(errors="replace"))
        record = origin.with_name("RECORD")
        if not found or not record.is_file():
            continue
        folder = Path(urllib.request.url2pathname(urllib.parse.urlparse(found[1]).path)).resolve()
        if folder.is_relative_to(mirror.original):
            lines = record.read_text(errors="replace").splitlines()
            for name in {re.split("[/,]", line)[0] for line in lines} - {"", ".."}:
                for sources in (".", "lib", "python", "src"):
                    if (source := mirror.counterpart(folder / sources / name)).exists():
                        yield name, source


def _redirected(text: str, file: Path, mirror: Mirror, prefix: Path) -> str:
    def in_quotes(found: re.Match[str]) -> str:
        path = Path(found[2].replace("\\\\", "\\"))
        is_path = path.is_absolute() and len(path.parts) > 2
        return repr(str(_redirect(path, mirror, prefix))) if is_path else found[0]

    lines = []
    for line in text.splitlines():
        if file.suffix == ".py" or line.startswith(("import ", "import\t", "#")):
            lines.append(re.sub(r"""(['"])(.*?)\1""", in_quotes, line))
        elif line.strip():
            lines.append(str(_redirect(file.parent / line.rstrip(), mirror, prefix)))
    return "".join(f"{line}\n" for line in lines)


def _redirect(path: Path, mirror: Mirror, prefix: Path) -> Path:
    path = Path(os.path.realpath(path))
    is_installed = prefix.is_relative_to(mirror.original) and path.is_relative_to(prefix)
    if path.is_relative_to(mirror.original) and not is_installed:
        return mirror.counterpart(path)
    # Another project in editable form, unless it is the repository that says so.
    if not mirror.has(prefix / "pyvenv.cfg"):
        # A hook names a module without its suffix.
        mirror.borrowed.update(one for one in (path, Path(f"{path}.py")) if one.exists())
    return path


def _lend_script(mirror: Mirror, script: Path, interpreter: Path, python: Path) -> None:
    place = python.with_name(script.name)
    if os.path.lexists(place) or not script.is_file() or not os.access(script, os.R_OK):
        return
    if sys.platform == "win32":  # A launcher has its interpreter's path inside.
        if script.suffix == ".exe":
            place.write_bytes(script.read_bytes().replace(bytes(interpreter), bytes(python)))
        return
    with script.open("rb") as file:
        starts_python = _PYTHON_SCRIPT.match(file.read(500))
    if starts_python:
        _write_script(place, str(python), str(script))
        mirror.borrowed.add(script.parent)
    elif script.parent.with_name("pyvenv.cfg").exists() or script.name in ("ruff", "ty"):
        link(place, python if script.name.startswith("python3.") else script)


def _write_script(place: Path, *command: str) -> None:
    place.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    place.chmod(0o755)
