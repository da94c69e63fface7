"""What the user chose for the gate in the editor, kept for the hooks and the MCP server.

Only what bears on a verdict is stored: never a provider, an address or a key.
"""

import dataclasses
import hashlib
import json
import logging
import os
from collections.abc import Iterable
from pathlib import Path

from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder

_FORMAT = 1
_OF_THE_GATE = (
    "policy",
    "max_errors",
    "max_warnings",
    "python_checker",
    "python_interpreter",
    "checker_timeout",
    "languages",
)
_log = logging.getLogger(__name__)


def remember_choices(roots: Iterable[Path], in_editor: Settings) -> None:
    """Keeps what `in_editor`, which is under no ai-lsp.toml, adds to the user's settings.toml."""
    ours = dataclasses.asdict(in_editor)
    users = dataclasses.asdict(load_settings(on_problem=lambda problem: None))
    choices = {name: ours[name] for name in _OF_THE_GATE if ours[name] != users[name]}
    if added := ours["exclude"][len(users["exclude"]) :]:
        choices["exclude"] = added
    content = json.dumps({"format": _FORMAT, "choices": choices}).encode()
    for file in map(_file, roots):
        try:
            if not choices:
                file.unlink(missing_ok=True)
            elif not file.exists() or file.read_bytes() != content:
                write_atomically(file, content)
        except OSError as error:
            _log.warning("Other agents will not get the editor's settings: %s", error)


def editor_choices(root: Path) -> dict[str, object]:
    """For `load_settings(editor=...)`. Empty for a workspace that no editor has had open."""
    try:
        stored = json.loads(_file(root).read_bytes())
        choices = dict(stored["choices"]) if stored["format"] == _FORMAT else {}
        interpreter = Path(choices.get("python_interpreter", ""))
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    # Or an environment deleted since would hold every edit until the editor is opened again.
    if interpreter.is_absolute() and not interpreter.exists():
        del choices["python_interpreter"]
    return choices


def _file(root: Path) -> Path:
    name = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    return data_folder() / "editor-choices" / f"{name}.json"
