"""Compares the lists in two sets of a checker's settings, for what lets more errors through."""

from collections.abc import Iterator
from typing import Any

from ai_lsp.lsp.config_files import list_of

Table = dict[str, Any]

_NOT_SOURCES = frozenset(
    {"node_modules", "dist", "build", "out", "coverage", ".venv", "venv", "__pycache__", ".git"}
)


def narrowed(old: Table, new: Table) -> Iterator[str]:
    yield from gained(old, new, "exclude")
    kept = [_folder(entry) for entry in list_of(new.get("include", "."))]
    for entry in list_of(old.get("include", ".")):
        if not any(not folder or f"{_folder(entry)}/".startswith(f"{folder}/") for folder in kept):
            yield f"`include` no longer covers {entry}."


def _folder(pattern: object) -> str:
    return str(pattern).removeprefix("./").removesuffix("/*").removesuffix("**").rstrip("./")


def gained(old: Table, new: Table, key: str) -> Iterator[str]:
    for entry in new_entries(old, new, key):
        if _folder(entry).removeprefix("**/") not in _NOT_SOURCES:
            yield f"`{key}` gains {entry}."


def lost(old: Table, new: Table, key: str) -> Iterator[str]:
    return (f"`{key}` loses {entry}." for entry in new_entries(new, old, key))


def new_entries(old: Table, new: Table, key: str) -> list[Any]:
    return [entry for entry in list_of(new.get(key)) if entry not in list_of(old.get(key))]
