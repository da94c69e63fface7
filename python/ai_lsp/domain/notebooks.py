"""A notebook's cell is completed and checked as the end of a script made of the cells above it."""

import re
from collections.abc import Iterable
from pathlib import Path

from ai_lsp.domain.positions import with_lf

_NOTEBOOK = ".ipynb"
# What IPython defines without being asked.
_IPYTHON_NAMES = "from IPython import get_ipython\nfrom IPython.display import display\n\n"
_MAGIC_LINE = re.compile(r"^([ \t]*)(?:(\w+ *= *)[%!]|%{1,2}(?=[a-z])|!(?!=)).*$", re.MULTILINE)
_FOREIGN_CELL = re.compile(r"\s*%%(?!time|capture|prun)")


def script_path(notebook: Path, extension: str) -> Path:
    """Where checkers see the script: beside the notebook, so that its imports resolve."""
    name = notebook.name if notebook.suffix == _NOTEBOOK else notebook.name + _NOTEBOOK
    return notebook.with_name(name + extension)


def notebook_behind(path: Path) -> Path | None:
    return path.with_name(path.stem) if path.stem.endswith(_NOTEBOOK) else None


def script_above(cells: Iterable[str], before: str, language: str) -> str:
    """The script up to the cursor, given the cells above and the cursor's own cell up to it."""
    texts = [with_lf(cell).rstrip() + "\n\n" for cell in cells if cell.strip()]
    if language != "python":
        return "".join(texts) + before
    lines_above, line_end, prefix = with_lf(before).rpartition("\n")
    code = "".join(text for text in texts if not _FOREIGN_CELL.match(text)) + lines_above
    return _IPYTHON_NAMES + _MAGIC_LINE.sub(_as_python, code) + line_end + prefix


def _as_python(magic: re.Match[str]) -> str:
    """`files = !ls` must still define `files`, as a value of unknown type."""
    indent, assignment = magic.groups()
    return indent + (f"{assignment}eval(input())" if assignment else "pass")
