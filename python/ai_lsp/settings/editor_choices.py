"""What the user chose for the gate in the editor, kept for the hooks and the MCP server.

Only what bears on a verdict is stored: never a provider, an address or a key.
"""

import dataclasses
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder, name_for

_FORMAT = 1
_GATE_SETTINGS = (
    "policy",
    "max_errors",
    "max_warnings",
    "python_checker",
    "python_interpreter",
    "checker_timeout",
    "languages",
)
_log = logging.getLogger(__name__)


def remember_choices(folders: Iterable[Path], in_editor: Settings) -> None:
    """Keeps what `in_editor`, which is under no ai-lsp.toml, adds to the user's settings.toml."""
    ours = dataclasses.asdict(in_editor)
    users = dataclasses.asdict(load_settings(on_problem=lambda problem: None))
    choices = {name: ours[name] for name in _GATE_SETTINGS if ours[name] != users[name]}
    if added := ours["exclude"][len(users["exclude"]) :]:
        choices["exclude"] = added
    content = json.dumps({"format": _FORMAT, "choices": choices}).encode()
    for file in map(_file, folders):
        try:
            if not file.exists() or file.read_bytes() != content:
                write_atomically(file, content)
        except OSError as error:
            _log.warning("Other agents will not get the editor's settings: %s", error)


def editor_choices(root: Path, start: Path) -> dict[str, object]:
    """The editor's settings for an agent that was started in `start`, below `root`.

    The nearest folder around `start` that an editor has had open decides. Exclusions add up.
    """
    opened = [(folder, _stored(folder)) for folder in (start, *start.parents)]
    known = [(folder, choices) for folder, choices in opened if choices is not None]
    if not known:
        return {}
    nearest, choices = known[0]
    exclude = [
        moved
        for folder, stored in known
        for pattern in stored.get("exclude", ())
        for moved in _from_root(str(pattern), folder, root)
    ]
    choices.pop("exclude", None)
    if exclude:
        choices["exclude"] = exclude
    # One Python for a folder of many repositories says nothing about this one.
    if (name := choices.pop("python_interpreter", "")) and nearest.is_relative_to(root):
        path = nearest / Path(name).expanduser()
        # An environment deleted since would hold every edit until the editor is opened again.
        if path.exists() or Path(name).name == name:
            choices["python_interpreter"] = str(path) if path.exists() else name
    return choices


def _stored(folder: Path) -> dict[str, Any] | None:
    try:
        stored = json.loads(_file(folder).read_bytes())
        return dict(stored["choices"]) if stored["format"] == _FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _from_root(pattern: str, folder: Path, root: Path) -> Iterable[str]:
    """A .gitignore pattern of `folder`, as it has to be written in `root`."""
    if folder == root or pattern.startswith(("!", "#")) or not pattern.strip("/ "):
        return [pattern]
    anchored = pattern.lstrip("/") if "/" in pattern.rstrip("/") else f"**/{pattern}"
    if folder.is_relative_to(root):
        way = re.sub(r"[\\*?\[]", r"\\\g<0>", folder.relative_to(root).as_posix())
        return [f"/{way}/{anchored}"]
    return dict.fromkeys(_remainders(anchored.split("/"), root.relative_to(folder).parts))


def _remainders(parts: Sequence[str], way: Sequence[str]) -> Iterator[str]:
    """What is left of a pattern at the end of a way through folders."""
    if not any(parts):
        yield "*"
    elif not way:
        yield "/" + "/".join(parts)
    elif parts[0] == "**":
        yield from (*_remainders(parts, way[1:]), *_remainders(parts[1:], way))
    elif fnmatchcase(way[0], parts[0]):
        yield from _remainders(parts[1:], way[1:])


def _file(folder: Path) -> Path:
    return data_folder() / "editor-choices" / f"{name_for(folder)}.json"
