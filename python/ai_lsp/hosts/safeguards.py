"""Keeps an agent from switching the gate off, or approving its own change.

This stops an agent that takes the easy way, not one that sets out to deceive: with a shell, it
can do whatever its user can.
"""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path

from ai_lsp.domain.edits import FileChange, overlays_of
from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.domain.positions import with_lf
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.sharing import SCRIPT
from ai_lsp.hosts.wiring import our_entries
from ai_lsp.lsp.config_files import parse_settings, table_at
from ai_lsp.syntax.jsonc import JsonText
from ai_lsp.system.files import read_text
from ai_lsp.system.folders import config_folder, data_folder
from ai_lsp.system.workspace import display_path

_SETTINGS_FILES = (
    *(host.settings_file for host in HOSTS.values()),
    SCRIPT,
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".copilot/settings.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
)
# The editor hands these on to the hooks.
_EDITOR_FILE = ".vscode/settings.json"
_EDITOR_KEY = re.compile(r"aiLsp(\.(policy|maxErrors|maxWarnings|pythonChecker|exclude))?")
_SWITCHED_ON = "on"
_HUMAN_ONLY_COMMAND = re.compile(
    r"""\bai[-_]lsp(\.cmd|\.exe)?['"\s,]+(approve\b|connect\b[^;&|\n]*--r)""", re.IGNORECASE
)
_MERE_MENTION = re.compile(r"\s*(grep|rg|echo|git\s+(grep|log|commit))\s[^;&|<>$`\n]*")


def objection_to_command(command: str) -> str:
    if _HUMAN_ONLY_COMMAND.search(command) and not _MERE_MENTION.fullmatch(command):
        return (
            "HOLD: Only a person may approve a held change or disconnect the gate. "
            "Ask the user to run this in a terminal of their own."
        )
    return ""


def objections_to_changes(changes: Sequence[FileChange], root: Path) -> Iterator[str]:
    for path, before, after in _texts(changes):
        if _is_ours(path, root):
            yield f"{path} is AI LSP's own file."
        elif _safeguards(path, before) - _safeguards(path, after):
            yield _weakened(display_path(path, root))


def safeguards_on_disk(root: Path, start: Path) -> dict[str, list[str]]:
    """The safeguards of each settings file, from the relative folder `start` up to the root."""
    files = (*_SETTINGS_FILES, _EDITOR_FILE)
    names = ((folder / file).as_posix() for folder in (start, *start.parents) for file in files)
    return {name: sorted(_safeguards_saved(root / name)) for name in names}


def weakened_since(before: dict[str, list[str]], root: Path) -> list[str]:
    """The names of the files that have lost one of these safeguards."""
    return [name for name, had in before.items() if set(had) - _safeguards_saved(root / name)]


def objections_since(before: dict[str, list[str]], root: Path) -> list[str]:
    return [_weakened(name) for name in weakened_since(before, root)]


def allow(safeguards: dict[str, list[str]], changes: Sequence[FileChange], root: Path) -> None:
    """Brings `safeguards` up to changes that a person approved. All others stay in force."""
    for path, before, after in _texts(changes):
        if (name := display_path(path, root)) in safeguards:
            lost_earlier = set(safeguards[name]) - _safeguards(path, before)
            safeguards[name] = sorted(lost_earlier | _safeguards(path, after))


def is_guarded(path: Path, root: Path) -> bool:
    return _is_ours(path, root) or _is_settings(path)


def _texts(changes: Sequence[FileChange]) -> list[tuple[Path, str | None, str | None]]:
    before, after = overlays_of(changes)
    return [(path, before[path], after[path]) for path in before]


def _weakened(name: str) -> str:
    if name.lower().endswith(_EDITOR_FILE):
        return f"The change to {name} alters the settings of AI LSP's gate."
    return f"The change to {name} switches off or alters the hooks of AI LSP."


def _is_ours(path: Path, root: Path) -> bool:
    folders = (folder.resolve() for folder in (data_folder(), config_folder()))
    return any(_real(path).is_relative_to(f) and not root.is_relative_to(f) for f in folders)


def _is_settings(path: Path) -> bool:
    """Whether this is a host's settings file, in any folder: those in the home count too."""
    names = {path.as_posix().lower(), _real(path).as_posix().lower()}
    return any(name.endswith(f"/{file}") for name in names for file in _SETTINGS_FILES)


def _safeguards_saved(path: Path) -> set[str]:
    try:
        return _safeguards(path, read_text(path) if path.exists() else None)
    except InputError:
        return _safeguards(path, "\0")


def _safeguards(path: Path, text: str | None) -> set[str]:
    """What in this file keeps the gate on. Hashes, because the file may hold keys."""
    if path.as_posix().lower().endswith(f"/{_EDITOR_FILE}"):
        return {_hash(_gate_settings(path, text or ""))}
    if not _is_settings(path):
        return set()
    is_program = path.suffix in (".js", "")
    if not (text and text.strip()):
        return set() if is_program else {_SWITCHED_ON}
    if is_program:
        return {_hash(with_lf(text))}
    try:
        settings = tomllib.loads(text) if path.suffix == ".toml" else JsonText(text).value
        hooks = [] if path.suffix == ".toml" else our_entries(text)
    except (ValueError, RecursionError):
        return set()
    features, gemini = table_at(settings, "features"), table_at(settings, "hooksConfig")
    is_off = (
        settings.get("disableAllHooks")
        or False in (features.get("hooks"), features.get("codex_hooks"), gemini.get("enabled"))
        or "ai-lsp" in str(gemini.get("disabled"))
    )
    hashes = set(map(_hash, hooks))
    return hashes if is_off else hashes | {_SWITCHED_ON}


def _gate_settings(path: Path, text: str) -> object:
    try:
        settings = parse_settings(text, path)
    except CheckerError:
        return text if "aiLsp" in text else {}  # The editor makes what it can of a broken file.
    return {key: value for key, value in settings.items() if _EDITOR_KEY.fullmatch(key)}


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it survives a link to itself.


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
