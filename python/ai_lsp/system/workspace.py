"""Finds the workspace that a path belongs to."""

from itertools import dropwhile
from pathlib import Path

_PROJECT_MARKERS = (
    "pyproject.toml",
    "setup.py",
    "package.json",
    "tsconfig.json",
    "go.mod",
    "Cargo.toml",
)
# Manifests that gather other projects, each with the words that say so.
_MONOREPO_MARKERS = {
    "package.json": b'"workspaces"',
    "pnpm-workspace.yaml": b"packages",
    "pyproject.toml": b"[tool.uv.workspace]",
    "go.work": b"use",
}


def find_root(path: Path) -> Path:
    """The enclosing repository, else a monorepo or the nearest project, else the path's folder."""
    start = (path if path.is_dir() else path.parent).resolve()
    folders = [start, *start.parents]
    for is_root in (_is_repository, _is_monorepo, _is_project):
        if found := next(filter(is_root, folders), None):
            return found
    # A Python package is imported from the folder above it.
    folders = list(dropwhile(lambda folder: (folder / "__init__.py").exists(), folders)) or folders
    # Without any marker, a command run from above the file says where the project begins.
    here = Path.cwd().resolve()
    return here if here in folders[:-1] and here != Path.home() else folders[0]


def display_path(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def _is_monorepo(folder: Path) -> bool:
    gathers = any(words in _content(folder / name) for name, words in _MONOREPO_MARKERS.items())
    return gathers or (folder / "ai-lsp.toml").exists()


def _is_project(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in _PROJECT_MARKERS)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError:
        return b""
