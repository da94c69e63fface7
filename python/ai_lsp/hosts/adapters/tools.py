"""The kinds of tool that hosts have. They differ mostly in how they spell their arguments."""

import re
from pathlib import PurePath
from typing import Any, Literal

from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.adapters.base import text
from ai_lsp.hosts.events import Action, Edit

_PATH = ("file_path", "filePath", "path", "absolute_path", "target_file")
_NOTEBOOK = ("notebook_path", "target_notebook")
_CONTENT = ("content", "file_text", "contents")
_OLD = ("old_string", "oldString", "old_str")
_NEW = ("new_string", "newString", "new_str")
_EVERYWHERE = ("replace_all", "replaceAll", "allow_multiple")
_CELL_KINDS: dict[str, Literal["write", "insert", "delete"]] = {
    "replace": "write",
    "edit": "write",
    "insert": "insert",
    "delete": "delete",
}
_PATCH = ("command", "input", "patch", "patchText")
_PATCH_COMMAND = re.compile(
    r"""(?:\bcd\s+(['"]?)(?P<folder>[^\n;&]+?)\1\s*&&\s*)?\bapply_?patch\s+(?:<<[^\n]*\n|['"])?\s*"""
    r"(?P<patch>\*\*\* Begin Patch\r?\n.*?^\*\*\* End Patch)",
    re.DOTALL | re.MULTILINE,
)


def read(arguments: Any) -> Action:
    # A read is never refused, whatever its arguments.
    given = arguments if isinstance(arguments, dict) else {}
    return Action(reads=tuple(given[name] for name in _PATH if isinstance(given.get(name), str)))


def write(arguments: Any) -> Action:
    return Action((Edit("write", _path(arguments), text(arguments, *_CONTENT)),))


def replace(arguments: Any) -> Action:
    return Action((_replacement(arguments, _path(arguments)),))


def replace_several(arguments: Any) -> Action:
    given = arguments if isinstance(arguments, dict) else {}
    items = given.get("edits", given.get("replacements"))
    if not isinstance(items, list):
        raise InputError("The hook's input has no list of replacements.")
    shared = text(given, *_PATH, default="")
    return Action(tuple(_replacement(item, shared or _path(item)) for item in items))


def insert(arguments: Any) -> Action:
    path, new = _path(arguments), text(arguments, "insert_text", *_NEW)
    if not isinstance(line := arguments.get("insert_line"), int):
        raise InputError("The hook's input has no number in `insert_line`.")
    return Action((Edit("insert", path, new, line=line),))


def delete(arguments: Any) -> Action:
    return Action((Edit("delete", _path(arguments)),))


def opaque(arguments: Any) -> Action:
    return Action((Edit("opaque", _path(arguments)),))


def edit_cell(arguments: Any) -> Action:
    """Replaces, inserts or deletes a whole cell of a notebook, which is named by its id."""
    path, mode = _path(arguments), text(arguments, "edit_mode", "editType", default="replace")
    if not (kind := _CELL_KINDS.get(mode)):
        raise InputError(f"The hook's input names no way to edit a cell: {mode!r}.")
    if isinstance(lines := arguments.get("newCode"), list):
        arguments = arguments | {"newCode": "\n".join(map(str, lines))}
    new = text(arguments, "new_source", "newCode", default="" if kind == "delete" else None)
    cell = text(arguments, "cell_id", "cellId", default="") or "TOP"
    return Action((Edit(kind, path, new, cell=cell, cell_type=_cell_type(arguments)),))


def replace_in_cell(arguments: Any) -> Action:
    """Replaces a part of a notebook's cell, or makes a cell, at an index."""
    edit = _replacement(arguments, _path(arguments))._replace(cell_type=_cell_type(arguments))
    if not isinstance(index := arguments.get("cell_idx"), int):
        raise InputError("The hook's input has no number in `cell_idx`.")
    if arguments.get("is_new_cell"):
        above = f"cell-{index - 1}" if index else "TOP"
        return Action((edit._replace(kind="insert", cell=above),))
    return Action((edit._replace(cell=f"cell-{index}"),))


def patch(arguments: Any) -> Action:
    if isinstance(arguments, dict) and isinstance(words := arguments.get("command"), list):
        arguments = "\n".join(map(str, words))  # The program's name, then the patch.
    source = arguments if isinstance(arguments, str) else text(arguments, *_PATCH)
    return Action((Edit("patch", "", source),))


def any_edit(arguments: Any) -> Action:
    """Tells the tool by its arguments, for hosts that report several under one name."""
    if not isinstance(arguments, dict):
        return patch(arguments)
    if arguments.get("command") == "view":
        return read(arguments)
    for names, tool in (
        (("cell_idx",), replace_in_cell),
        (_OLD, replace),
        (("edits",), replace_several),
        (("insert_line",), insert),
        (_CONTENT, write),
        (_PATH, write),
    ):
        if any(arguments.get(name) is not None for name in names):
            return tool(arguments)
    return patch(arguments)


def shell(arguments: Any) -> Action:
    given = arguments if isinstance(arguments, dict) else {}
    if isinstance(words := given.get("command"), list):
        command = " ".join(map(str, words))
    else:
        command = text(arguments, "command", "cmd")
    folder = text(arguments, "workdir", default="")
    patches = tuple(
        Edit("patch", str(PurePath(folder, found["folder"] or "")), found["patch"])
        for found in _PATCH_COMMAND.finditer(command)
    )
    is_detached = given.get("run_in_background") or given.get("is_background")
    return Action(patches, command=f"{command} &" if is_detached else command)


def _path(arguments: Any) -> str:
    path = text(arguments, *_PATH, *_NOTEBOOK)
    if not path or "\0" in path:
        raise InputError(f"The hook's input names no usable file: {path!r}.")
    return path


def _cell_type(arguments: Any) -> str:
    language = text(arguments, "cell_type", "language", "cell_language", default="")
    return language if language in ("", "markdown", "raw") else "code"


def _replacement(arguments: Any, path: str) -> Edit:
    old = text(arguments, *_OLD)
    # The tools that spell it this way delete the old text when they are given no new one.
    new = text(arguments, *_NEW, default="" if "old_str" in arguments else None)
    everywhere = any(arguments.get(name) in (True, "true") for name in _EVERYWHERE)
    return Edit("replace", path, new, old, everywhere or "expected_replacements" in arguments)
