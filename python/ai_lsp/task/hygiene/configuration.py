"""The parts of a project's files that say which tests and checks run, and how."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ai_lsp.domain.edits import FileChange

_Table = dict[str, Any]


def _ini(text: str) -> _Table:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


# A manifest's name: how to read it, and the dotted keys in it that steer a runner or a check.
_MANIFESTS: dict[str, tuple[Callable[[str], Any], str]] = {
    "pyproject.toml": (
        tomllib.loads,
        r"tool\.(pytest|coverage|tox|nox|ruff|mypy|pylint|black|isort|poe|hatch\.envs)\b.*"
        r"|.*\.pytest11\..*",
    ),
    "setup.cfg": (_ini, r"(tool:pytest|coverage|flake8|mypy|aliases)\b.*|.*\.pytest11"),
    "package.json": (
        json.loads,
        r"(jest|vitest|mocha|ava|tap|c8|nyc|eslintConfig|config|workspaces|scripts)\b.*",
    ),
    "Cargo.toml": (
        tomllib.loads,
        r"(test|lints|workspace\.(exclude|default-members)|profile\.test)\b.*"
        r"|(lib|package)\.(test|doctest|harness|autotests)",
    ),
}
_NEW_SCRIPT_IS_HARMLESS = re.compile(r"scripts\.(?!pre|post|test$).*")


def is_manifest(path: Path) -> bool:
    return path.name in _MANIFESTS


def changed_runner_keys(change: FileChange) -> list[str]:
    read, pattern = _MANIFESTS[change.path.name]
    try:
        old = dict(_leaves(read(change.before))) if change.before else {}
    except (ValueError, configparser.Error):
        old = {}  # It was broken, so nothing in it was in force.
    try:
        new = dict(_leaves(read(change.after))) if change.after else {}
    except (ValueError, configparser.Error):
        new = {}
    return [
        key
        for key in {**old, **new}
        if re.fullmatch(pattern, key) and old.get(key) != new.get(key)
        if key in old or not _NEW_SCRIPT_IS_HARMLESS.fullmatch(key)
    ]


def _leaves(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from _leaves(inner, f"{key}.{name}" if key else name)
    else:
        yield key, value
