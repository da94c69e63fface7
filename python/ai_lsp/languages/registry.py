"""Finds the languages, and says which one a file is in.

Every folder beside this file exports `LANGUAGES`. They are loaded when first needed.
"""

import pkgutil
import re
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from ai_lsp.languages.base import Language
from ai_lsp.system.walk import Stamp, stamp_of

if TYPE_CHECKING:
    from ai_lsp.syntax.base import Syntax

PLAIN_TEXT = "plaintext"

_FIRST_LINE_BYTES = 256
# The program of `#!/bin/sh`, or of `#!/usr/bin/env -S NAME=value npx tsx`.
_SHEBANG = re.compile(r"\ufeff?#![ \t]*(?:(?:\S*/env|npx|-\S+|\w+=\S*)[ \t]+)*(?:\S*/)?(\S+)")
# The dialect of each file without an extension, for as long as the file keeps its stamp.
_scripts: dict[PurePath, tuple[Stamp | None, str]] = {}


@cache
def languages() -> tuple[Language, ...]:
    folders = (found.name for found in pkgutil.iter_modules([Path(__file__).parent]) if found.ispkg)
    modules = (import_module(f"{__package__}.{folder}") for folder in folders)
    return tuple(language for module in modules for language in module.LANGUAGES)


def language_id(path: PurePath) -> str:
    """The identifier that editors give the file's dialect, such as `typescriptreact`."""
    if path.suffix or not path.is_absolute():
        return _ids_by_extension().get(path.suffix.lower(), PLAIN_TEXT)
    stamp, known = stamp_of(str(path)), _scripts.get(path)
    if known is None or known[0] != stamp:
        known = _scripts[path] = (stamp, _id_by_first_line(_beginning(Path(path))))
    return known[1]


def note_text(path: Path, text: str | None) -> None:
    """Lets a script be known by a first line that is not on disk, until the file next changes."""
    if not path.suffix and text and (identifier := _id_by_first_line(text)) != PLAIN_TEXT:
        _scripts[path] = (stamp_of(path), identifier)


def is_known(identifier: str) -> bool:
    return identifier in _languages_by_id()


def language_for(identifier: str) -> Language:
    """The language of a dialect. An unknown one counts as plain text."""
    return _languages_by_id()[identifier if is_known(identifier) else PLAIN_TEXT]


def language_of(path: PurePath) -> Language:
    return language_for(language_id(path))


@cache
def syntax_for(identifier: str) -> "Syntax":
    """The syntax of a dialect."""
    from ai_lsp.syntax.base import Syntax

    module = language_for(identifier).module("syntax") if is_known(identifier) else None
    syntax: Syntax = module.DIALECTS[identifier] if module else Syntax()
    return syntax


def syntax_of(path: PurePath) -> "Syntax":
    return syntax_for(language_id(path))


def extension_of(identifier: str) -> str:
    return language_for(identifier).extensions.get(identifier, (".txt",))[0]


def _beginning(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():  # Opening a pipe would wait for its writer.
            with path.open("rb") as file:
                return file.read(_FIRST_LINE_BYTES).decode(errors="replace")
    return ""


def _id_by_first_line(text: str) -> str:
    if shebang := _SHEBANG.match(text[:_FIRST_LINE_BYTES]):
        for language in languages():
            for identifier, programs in language.interpreters.items():
                if re.fullmatch(programs, shebang[1]):
                    return identifier
    return PLAIN_TEXT


@cache
def _languages_by_id() -> dict[str, Language]:
    return {identifier: each for each in languages() for identifier in each.extensions}


@cache
def _ids_by_extension() -> dict[str, str]:
    return {
        extension: identifier
        for language in languages()
        for identifier, extensions in language.extensions.items()
        for extension in extensions
    }
