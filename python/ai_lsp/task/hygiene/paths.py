"""What a file's name alone says about changing it. Names are relative to the project."""

import re
from collections.abc import Sequence
from pathlib import PurePath, PurePosixPath

from ai_lsp.settings.sources import PROJECT_FILE
from ai_lsp.task.assignment import Assignment
from ai_lsp.task.buildpacks.layout import is_test_file

# Case is ignored throughout, as the file systems of macOS and Windows ignore it.
_NOT_SOURCE = re.compile(
    r"(^|/)(\.git|node_modules|bower_components|site-packages|\.?venv|\.tox|__pycache__|\.next"
    r"|_?vendor(ed)?|third[_-]party|dist|_*generated_*|[^/]*\.(egg|dist)-info)(/|$)"
    r"|^((packages|apps|crates)/[^/]+/)?(build|target|out|coverage)/|\.min\.(js|css)$|_pb2\.pyi?$",
    re.IGNORECASE,
)
_CHECK_SCRIPT = re.compile(r"check|verify|lint|smoke|test|build|\b(ci|scripts|tools)\b")
_MANIFEST_BY_LOCKFILE = {
    **dict.fromkeys(
        ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"),
        "package.json",
    ),
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), "pyproject.toml"),
    "pipfile.lock": "Pipfile",
    "cargo.lock": "Cargo.toml",
    "go.sum": "go.mod",
    "gemfile.lock": "Gemfile",
    "composer.lock": "composer.json",
}


def why_untouchable(name: PurePosixPath, assignment: Assignment) -> str | None:
    if _NOT_SOURCE.search(str(name)):
        return "vendored and generated files are never changed."
    if name.name.lower() == PROJECT_FILE:
        return "the settings are the user's."
    if _is_run_to_verify(name, assignment):
        return "this file verifies the work, so the work cannot change it."
    return None


def why_not_lockfile(
    name: PurePosixPath, changed: Sequence[PurePosixPath], assignment: Assignment
) -> str | None:
    if (manifest := _MANIFEST_BY_LOCKFILE.get(name.name.lower())) is None:
        return None
    if not assignment.permissions.lockfiles:
        return "the user has not allowed changes to lockfiles."
    if not any(each.name == manifest and each.is_relative_to(name.parent) for each in changed):
        return f"a lockfile changes only with its manifest. Change {manifest} first."
    return None


def is_lockfile(name: PurePath) -> bool:
    return name.name.lower() in _MANIFEST_BY_LOCKFILE


def _is_run_to_verify(name: PurePosixPath, assignment: Assignment) -> bool:
    for command, _ in filter(None, (*assignment.verify_commands, assignment.test_command)):
        if command[0] == "make" and name.name.lower() in ("makefile", "gnumakefile"):
            return True
        if name in map(PurePosixPath, command[:2]) and _CHECK_SCRIPT.search(str(name)):
            return not is_test_file(name)  # Tests have rules of their own.
    return False
