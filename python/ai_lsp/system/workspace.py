"""Finds the workspace that a path belongs to."""

from pathlib import Path

_PROJECT_MARKERS = (
    "ai-lsp.toml",
    "pyproject.toml",
    "setup.py",
    "package.json",
    "tsconfig.json",
    "go.mod",
    "Cargo.toml",
)


def find_root(path: Path) -> Path:
    """The enclosing repository, else the nearest project, else the path's own folder."""
    start = (path if path.is_dir() else path.parent).resolve()
    folders = [start, *start.parents]
    for markers in ((".git",), _PROJECT_MARKERS):
        for folder in folders:
            if any((folder / marker).exists() for marker in markers):
                return folder
    # Without any marker, a command run from above the file says where the project begins.
    here = Path.cwd().resolve()
    return here if here in folders[:-1] and here != Path.home() else start


def display_path(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
