"""Finds the languages, and says which one a file is in.

Every folder beside this file exports `LANGUAGES`. They are loaded when first needed.
"""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from ai_lsp.languages.base import Language

if TYPE_CHECKING:
    from ai_lsp.syntax.base import Syntax

PLAIN_TEXT = "plaintext"


@cache
def languages() -> tuple[Language, ...]:
    folders = (found.name for found in pkgutil.iter_modules([Path(__file__).parent]) if found.ispkg)
    modules = (import_module(f"{__package__}.{folder}") for folder in folders)
    return tuple(language for module in modules for language in module.LANGUAGES)


def language_id(path: PurePath) -> str:
    """The identifier that editors give the file's dialect, such as `typescriptreact`."""
    return _ids_by_extension().get(path.suffix.lower(), PLAIN_TEXT)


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
