"""A notebook is checked as the script that its cells amount to.

The gate reads a saved notebook as `script_of` its JSON, so outputs and metadata are no change.
The editor completes a cell as the end of a script made of the cells above it.
"""

import json
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import with_lf

Notebook = dict[str, Any]

# Stands above each cell in `script_of`. It has no number, so that a new cell changes no other.
CELL_MARK = "# %% AI LSP: next cell\n"

_NOTEBOOK = ".ipynb"


def is_notebook(path: PurePath) -> bool:
    return path.suffix.lower() == _NOTEBOOK


def parse_notebook(text: str, name: str) -> Notebook:
    """The notebook, with each cell's `source` as one string. Editors take an empty file for one."""
    try:
        notebook: Notebook = json.loads(text) if text.strip() else {"cells": []}
        for cell in notebook["cells"]:
            cell |= {"cell_type": cell["cell_type"], "source": "".join(cell["source"])}
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from error
    except (KeyError, TypeError, RecursionError) as error:
        fault = "it needs a list of `cells`, each with a `cell_type` and a `source`"
        raise InputError(f"{name} is not a notebook of format 4: {fault}.") from error
    return notebook


def notebook_text(notebook: Notebook) -> str:
    """What `parse_notebook` gave, laid out as Jupyter saves it."""
    cells = [
        cell | {"source": cell["source"].splitlines(keepends=True)} for cell in notebook["cells"]
    ]
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False) + "\n"


def script_of(text: str, name: str) -> str:
    """The code of a notebook, with a mark for every cell. Empty unless its kernel is Python."""
    notebook = parse_notebook(text, name)
    if not _kernel_language(notebook).lower().startswith(("python", "ipython")):
        return ""
    return "".join(CELL_MARK + _code(cell) for cell in notebook["cells"]) or CELL_MARK


def cell_at(script: str, offset: int) -> tuple[int, int]:
    """The number of the cell at an offset of `script_of`, and how many lines stand above it."""
    above = script[: offset + len(CELL_MARK)].rpartition(CELL_MARK)[0] + CELL_MARK
    return above.count(CELL_MARK), above.count("\n")


def script_path(notebook: Path, extension: str) -> Path:
    """Where checkers see an editor's cell: beside the notebook, so that its imports resolve."""
    name = notebook.name if notebook.suffix == _NOTEBOOK else notebook.name + _NOTEBOOK
    return notebook.with_name(name + extension)


def notebook_behind(path: Path) -> Path | None:
    return path.with_name(path.stem) if path.stem.endswith(_NOTEBOOK) else None


def script_parts(cells: Iterable[str]) -> list[str]:
    """The cells that hold anything, each with an empty line after it."""
    return [with_lf(cell).rstrip() + "\n\n" for cell in cells if cell.strip()]


def _code(cell: Notebook) -> str:
    # VS Code keeps cells of other languages, such as SQL, as code cells.
    language = _field(cell, "metadata", "vscode", "languageId") or "python"
    is_code = cell["cell_type"] == "code" and language == "python"
    return with_lf(cell["source"]) + "\n" if is_code else ""


def _kernel_language(notebook: Notebook) -> str:
    names = (("kernelspec", "language"), ("language_info", "name"))
    return next(filter(None, (_field(notebook, "metadata", *keys) for keys in names)), "python")


def _field(value: Any, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
