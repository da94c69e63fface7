"""A notebook's cell is completed and checked as the end of a script made of the cells above it."""

from collections.abc import Iterable
from pathlib import Path

from ai_lsp.domain.positions import with_lf

_NOTEBOOK = ".ipynb"


def script_path(notebook: Path, extension: str) -> Path:
    """Where checkers see the script: beside the notebook, so that its imports resolve."""
    name = notebook.name if notebook.suffix == _NOTEBOOK else notebook.name + _NOTEBOOK
    return notebook.with_name(name + extension)


def notebook_behind(path: Path) -> Path | None:
    return path.with_name(path.stem) if path.stem.endswith(_NOTEBOOK) else None


def script_parts(cells: Iterable[str]) -> list[str]:
    """The cells that hold anything, each with an empty line after it."""
    return [with_lf(cell).rstrip() + "\n\n" for cell in cells if cell.strip()]
