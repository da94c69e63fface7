"""Turns a change to a notebook's JSON into one to its script, and back."""

import json
from dataclasses import replace

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.notebooks import CELL_MARK, is_notebook, script_of
from ai_lsp.domain.positions import Lines, indent_of, line_ending
from ai_lsp.syntax.jsonc import JsonText
from ai_lsp.system.files import read_text


def as_script(change: FileChange) -> FileChange:
    """A notebook that cannot be parsed is `unreadable`. Other files' changes stay as they are."""
    before, after, unreadable = change.before, change.after, change.unreadable
    try:
        if before is not None and is_notebook(change.old_path):
            before = script_of(before, change.old_path.name)
    except InputError:
        before = ""
    try:
        if after is not None and is_notebook(change.path) and not unreadable:
            after = script_of(after, change.path.name)
    except InputError as error:
        unreadable = str(error)
    return replace(change, before=before, after=after, unreadable=unreadable)


def is_of_script(change: FileChange) -> bool:
    texts = (text or "" for text in (change.before, change.after))
    return is_notebook(change.path) and any(text.startswith(CELL_MARK) for text in texts)


def as_saved(change: FileChange) -> FileChange:
    """For edits within the cells of a saved notebook. All else in its JSON stays as it is."""
    if not is_of_script(change):
        return change
    saved = read_text(change.path)
    old, new = ((text or "").split(CELL_MARK)[1:] for text in (change.before, change.after))
    if script_of(saved, change.path.name) != change.before or len(old) != len(new):
        raise InputError(f"The edits no longer fit the cells of {change.path.name}.")
    edited = {index: code for index, code in enumerate(new) if code != old[index]}
    return FileChange(change.path, saved, _with_sources(saved, edited))


def _with_sources(text: str, codes: dict[int, str]) -> str:
    cells, lines = JsonText(text).find("cells"), Lines(text)
    for index, code in reversed(codes.items()):
        node = cells.children[index].child("source") if cells else None
        assert node
        old, source = text[node.start : node.end], code.removesuffix("\n")
        value = source if old.startswith('"') else source.splitlines(keepends=True)
        line = lines.position(node.start)[0]
        margin = indent_of(lines.content(line))
        step = indent_of(lines.content(line + 1)) - margin if "\n" in old else None
        new = json.dumps(value, indent=step, ensure_ascii=False)
        new = new.replace("\n", line_ending(text) + " " * margin)
        text = text[: node.start] + new + text[node.end :]
    return text
