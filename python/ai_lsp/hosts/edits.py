"""Turns a tool call's edits into the texts that they would leave."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.changes.patches.codex import parse_patch
from ai_lsp.changes.pending import PendingFiles
from ai_lsp.changes.replacement import MismatchError, replace_all, with_line_ends_of
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.notebooks import notebook_text, parse_notebook
from ai_lsp.domain.positions import Lines
from ai_lsp.hosts.events import Edit
from ai_lsp.system.files import read_text


def preview(edits: Sequence[Edit], folder: Path) -> list[FileChange]:
    """The changes that the edits would make, in order. Raises `MismatchError` at a misfit."""
    files = PendingFiles(_saved_text)
    for edit in edits:
        if edit.kind != "patch":
            path = locate(edit.path, folder)
            files.write(path, _edited(files.read(path), edit))
            continue
        for patch in parse_patch(edit.new):
            path = locate(patch.path, folder / edit.path)
            files.write(path, patch.applied_to(files.read(path)))
            if patch.moved_to:
                files.move(path, locate(patch.moved_to, folder / edit.path))
    return files.changes(_change)


def texts_before(edits: Sequence[Edit], folder: Path) -> dict[Path, str | None]:
    """The texts from before edits that are on disk. A file written whole counts as new."""
    whole = [edit for edit in edits if edit.kind == "write" and not edit.cell]
    texts = dict.fromkeys(targets(whole, folder))
    replacements = [edit for edit in reversed(edits) if edit.kind == "replace"]
    with contextlib.suppress(MismatchError):
        swapped = [edit._replace(old=edit.new, new=edit.old) for edit in replacements]
        texts |= {change.path: change.after for change in preview(swapped, folder)}
    return texts


def targets(edits: Sequence[Edit], folder: Path) -> list[Path]:
    """Every file that the edits name, whether or not they fit."""
    paths = []
    for edit in edits:
        if edit.kind == "patch":
            names = [name for each in parse_patch(edit.new) for name in (each.path, each.moved_to)]
            paths += [locate(name, folder / edit.path) for name in names if name]
        else:
            paths.append(locate(edit.path, folder))
    return list(dict.fromkeys(paths))


def locate(name: str, folder: Path) -> Path:
    """The absolute path of a name. A link keeps its own name, which may mark it as secret."""
    try:
        path = folder / os.path.expanduser(name)  # noqa: PTH111 - pathlib raises at `~draft.py`.
        return path.parent.resolve() / path.name
    except (ValueError, RuntimeError) as error:
        raise InputError(f"{name!r} is not a file's name.") from error


def _change(path: Path, before: str | None, after: str | None) -> FileChange | None:
    return None if before == after else FileChange(path, before, after)


def _saved_text(path: Path) -> str | None:
    """A file that is no text counts as empty: it can be overwritten, but no edit fits it."""
    try:
        return read_text(path) if path.is_file() else None
    except InputError:
        return ""
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _edited(text: str | None, edit: Edit) -> str | None:
    if edit.cell:
        return _with_edited_cell(text, edit)
    if edit.kind == "delete":
        return None
    if edit.kind == "write" or (edit.kind == "replace" and not edit.old and not text):
        return edit.new.removeprefix("\ufeff")
    if text is None:
        raise MismatchError(f"There is no file {edit.path}.")
    if edit.kind == "replace":
        return _replaced(text, edit)
    if edit.kind == "insert" and 0 <= edit.line < len(lines := Lines(text)):
        at = lines.start(edit.line)
        return text[:at] + with_line_ends_of(text, edit.new.removesuffix("\n") + "\n") + text[at:]
    raise MismatchError("Only the agent's own program knows what this edit would write.")


def _with_edited_cell(text: str | None, edit: Edit) -> str:
    if text is None and edit.kind != "insert":
        raise MismatchError(f"There is no file {edit.path}.")
    notebook = parse_notebook(text or "", edit.path)
    cells = notebook["cells"]
    indexes = {"TOP": -1, "BOTTOM": len(cells) - 1} if edit.kind == "insert" else {}
    indexes |= {f"cell-{index}": index for index in range(len(cells))}
    indexes |= {str(cell.get("id")): index for index, cell in enumerate(cells)}
    if (index := indexes.get(edit.cell)) is None:
        raise MismatchError(f"There is no cell {edit.cell} in {edit.path}.")
    if edit.kind == "insert":
        cell = {"cell_type": edit.cell_type or "code", "metadata": {}, "source": edit.new}
        cells.insert(index + 1, cell)
    elif edit.kind == "delete":
        del cells[index]
    else:
        cell = cells[index]
        cell["source"] = _edited(cell["source"], edit._replace(cell=""))
        cell["cell_type"] = edit.cell_type or cell["cell_type"]
    return notebook_text(notebook)


def _replaced(text: str, edit: Edit) -> str:
    result, count = replace_all(text, edit.old, edit.new)
    if count == 0:
        raise MismatchError(f"The old text is not in {edit.path}.")
    if count > 1 and not edit.everywhere:
        raise MismatchError(f"The old text is {count} times in {edit.path}. Give more.")
    return result
