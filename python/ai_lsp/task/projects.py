"""Finds the projects inside a repository, such as `backend/` beside `frontend/`."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ai_lsp.system.files import saved

# What has a manifest in these is sample data, or somebody else's.
_NO_PART = re.compile(
    r"\..*|_*(tests?|testdata|fixtures?|examples?|samples?|templates?|docs?|e2e)_*"
    r"|node_modules|_?vendor(ed)?|third[_-]party",
    re.IGNORECASE,
)
# A manifest that only configures a linter makes no project.
_PYTHON_MANIFESTS = {
    "pyproject.toml": r"^\[(project\]|build-system|tool\.(poetry|pytest))",
    "setup.cfg": r"^\[(metadata|tool:pytest)",
    "tox.ini": r"^\[(tox|pytest)",
    **dict.fromkeys(("setup.py", "pytest.ini", "Pipfile", "requirements.txt", "manage.py"), ""),
}


def inner_projects(
    root: Path, files: Iterable[Path], is_project: Callable[[Path], bool], *, nests: bool = False
) -> list[Path]:
    """Relative to `root`, as `files` are. Without `nests`, a project owns all that is below it."""
    if not nests and is_project(root):
        return []
    found: list[Path] = []
    for folder in sorted({file.parent for file in files} - {Path()}):
        is_owned = not nests and any(map(folder.is_relative_to, found))
        if not (is_owned or any(map(_NO_PART.fullmatch, folder.parts))):
            found += [folder] * is_project(root / folder)
    return found


def is_python_project(folder: Path) -> bool:
    is_package = (folder / "__init__.py").exists()  # It is imported from the folder above.
    return not is_package and any(
        (folder / name).is_file() and re.search(mark, text_of(folder / name), re.MULTILINE)
        for name, mark in _PYTHON_MANIFESTS.items()
    )


def text_of(path: Path) -> str:
    """Empty for a file that is missing or is no text."""
    return saved(path) or ""
