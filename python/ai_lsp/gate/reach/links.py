"""A file's imports, read by patterns: parsing a whole workspace would take too long.

An import inside a string or a comment mostly counts too, which only widens the search.
"""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from ai_lsp.languages.registry import language_id

Family = Literal["python", "script"]
# A module's path without its extension; or only that path's end, as an absolute import gives it.
Module = tuple[str, ...]

EVERYTHING = "*"


class Link(NamedTuple):
    """The module's `name` is known here as `alias`. Either may be `EVERYTHING`."""

    module: Module
    name: str
    alias: str


@lru_cache(maxsize=20_000)
def family_of(path: Path) -> Family | None:
    """The files of one family can import each other."""
    language = language_id(path)
    if language == "python":
        return "python"
    return "script" if language.startswith(("typescript", "javascript")) else None


@lru_cache(maxsize=64)  # A changed file is read for the comparison, and again for the graph.
def links_in(text: str, path: Path) -> frozenset[Link]:
    return frozenset((_python_links if family_of(path) == "python" else _script_links)(text, path))


@lru_cache(maxsize=20_000)  # Asked again and again in one search.
def module_of(path: Path) -> Module:
    stem = _EXTENSION.sub("", path.name)
    return path.parent.parts if stem in ("__init__", "index") else (*path.parent.parts, stem)


_EXTENSION = re.compile(r"(\.d)?\.(py[iw]?|[cm]?[jt]sx?|json)$", re.IGNORECASE)

_FROM = re.compile(
    r"from[ \t]*(\.*)[ \t]*([\w.]*)(?:[ \t]|\\\r?\n)+import\b[ \t]*"
    r"(\((?:[^)#]|#.*)*+\)|(?:\\\r?\n|[^\n#;])*)"
)
_IMPORT = re.compile(r"(?:^|[;:])[ \t]*import[ \t]+((?:\\\r?\n|[\w., \t])+)", re.MULTILINE)
_ITEM = re.compile(r"([\w$.]+|\*)(?:[\s\\]+as[\s\\]+([\w$]+))?")
_PYTHON_COMMENT = re.compile(r"#.*")


def _python_links(text: str, path: Path) -> Iterator[Link]:
    for dots, dotted, items in _FROM.findall(text):
        base = path.parts[: -len(dots)] if dots else ()
        module = (*base, *filter(None, dotted.split(".")))
        for name, alias in _ITEM.findall(_PYTHON_COMMENT.sub("", items)):
            yield Link(module, name, alias or name)
            if name != EVERYTHING:  # It may be a module itself.
                yield Link((*module, name), EVERYTHING, alias or name)
    for items in _IMPORT.findall(text):
        for dotted, alias in _ITEM.findall(items):
            parts = tuple(dotted.split("."))
            for length in range(1, len(parts) + 1):
                yield Link(parts[:length], EVERYTHING, alias or parts[0])


_SCRIPT_COMMENT = r"//.*|/\*[\s\S]*?\*/"
_STATIC = re.compile(
    r"(?:import|export)\b\s*(?:type\s+(?!from\b))?(?:([\w$]+)\s*,?\s*)??"
    rf"(?:(\*)\s*(?:as\s+([\w$]+)\s*)?|\{{((?:{_SCRIPT_COMMENT}|[^{{}}])*+)\}}\s*)?"
    r"""from\s*["']([^"'\n]+)["']"""
)
_WHOLE = re.compile(
    r"""(import|require|reference)\b\s*(?:\(\s*(?:/\*.*?\*/\s*)*|(path=))?["'`]([^"'`\n]+)["'`]"""
)
# An example in a doc comment mostly imports the package's index, and so everything.
_EXAMPLE = re.compile(r"\n[ \t]*\* +import [^*\n]*(\* as [^*\n]*)?(?=\r?\n)")
_NOT_A_NAME = re.compile(rf"{_SCRIPT_COMMENT}|\btype\s+(?=[\w$])(?!as\s)")


def _script_links(text: str, path: Path) -> Iterator[Link]:
    if language_id(path).startswith("typescript"):
        text = _EXAMPLE.sub("", text)
    for default, star, namespace, items, specifier in _STATIC.findall(text):
        module = _script_module(specifier, path)
        if default:
            yield Link(module, "default", default)
        if star:
            yield Link(module, EVERYTHING, namespace or EVERYTHING)
        for name, alias in _ITEM.findall(_NOT_A_NAME.sub(" ", items)):
            yield Link(module, name, alias or name)
    for keyword, is_path, specifier in _WHOLE.findall(text):
        # Whatever is made of the module is declared with this keyword in it.
        yield Link(_script_module(f"./{specifier}" if is_path else specifier, path), "*", keyword)


def _script_module(specifier: str, importer: Path) -> Module:
    if specifier.startswith("."):
        return module_of(Path(os.path.normpath(importer.parent / specifier)))
    return tuple(_EXTENSION.sub("", specifier).removesuffix("/index").split("/"))
