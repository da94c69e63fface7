"""Turns a file's text into the rows of the index's tables."""

import re
import zlib
from pathlib import Path
from typing import NamedTuple

from ai_lsp.domain.positions import with_lf
from ai_lsp.index.definitions import definitions_and_imports
from ai_lsp.languages.registry import language_for, language_id, languages, syntax_for, syntax_of

MAX_FILE_SIZE = 512 * 1024
_LONGEST_LINE = 200
_MINIFIED_LINE = 1_000
_SNIPPET_LINES = 8

_GENERATED_NAME = re.compile(r"[.\-](min|bundle|generated|gen|pb)\.\w+$|_pb2(_grpc)?\.pyi?$")
_GENERATED_MARK = re.compile(
    r"""^\s*(\#|//|/?\*|"{3}).*
    (@generated|\bgenerated\b.*\bdo\ not\ (edit|modify)|\bdo\ not\ (edit|modify)\b.*generated
    |\b(file|code|module)\ (is|was|has\ been)\ (auto-?|automatically\ )?generated\b)
    |^\W*(auto-?|automatically\ )?generated\ (by|from)\b""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)

Row = tuple[str | int, ...]


class Digest(NamedTuple):
    """`tables` has plain tuples, which are quick to send, in the columns' order of `Store`."""

    lines: int
    tables: dict[str, list[Row]]


def family_of(language: str) -> int:
    """A number that the dialects of one language share. 0 for what is not indexed."""
    return languages().index(language_for(language)) + 1 if syntax_for(language).is_code else 0


def is_source(path: Path) -> bool:
    return syntax_of(path).is_code and not _GENERATED_NAME.search(path.name)


def key_of(line: str) -> int:
    return zlib.crc32(line.strip().encode(errors="replace"))


def lines_to_index(text: str) -> list[str]:
    """The text's lines, or none if it is blank, too long or not written by a person."""
    if len(text) > MAX_FILE_SIZE or "\0" in text or not text.strip():
        return []
    text = with_lf(storable(text)).removeprefix("\ufeff")
    lines = text.removesuffix("\n").split("\n")
    is_minified = 2 * sum(size for size in map(len, lines) if size > _MINIFIED_LINE) > len(text)
    head = "\n".join(line[:_LONGEST_LINE] for line in lines[:10])
    return [] if is_minified or _GENERATED_MARK.search(head) else lines


def storable(text: str) -> str:
    """The text without lone surrogates, which an editor can send and SQLite refuses."""
    return text.encode(errors="replace").decode()


def digest(path: Path, text: str) -> Digest | None:
    if not (lines := lines_to_index(text)):
        return None
    definitions, imports = _symbols(path, "\n".join(lines))
    tables = {
        "lines": _lines(lines, family_of(language_id(path))),
        "snippets": _snippets(lines),
        "definitions": definitions,
        "imports": imports,
    }
    return Digest(len(lines), tables)


def _lines(lines: list[str], family: int) -> list[Row]:
    kept = [line for line in map(str.strip, lines) if line]
    return [
        (family, line, key_of(previous))
        for previous, line in zip(["", *kept], kept, strict=False)
        if len(line) <= _LONGEST_LINE
    ]


def _snippets(lines: list[str]) -> list[Row]:
    lines = [line if len(line) <= _LONGEST_LINE else "" for line in lines]
    return [
        ("\n".join(lines[start : start + _SNIPPET_LINES]),)
        for start in range(0, len(lines), _SNIPPET_LINES)
    ]


def _symbols(path: Path, text: str) -> tuple[list[Row], list[Row]]:
    """The rows of `definitions`, and of `imports`: those that the file makes, and offers."""
    syntax = syntax_of(path)
    if (tree := syntax.parse(text)) is None:
        return [], []
    found, imported = definitions_and_imports(tree, syntax, path)
    used = [syntax.imports.resolve(each, path) for each in imported if each.name and each.template]
    offered = [
        syntax.imports.offer(each.name, each.lead + each.signature, path)
        for each in found
        if each.is_top_level
    ]
    definitions: list[Row] = [(each.name, each.signature, each.role) for each in found]
    imports: list[Row] = [(*each, 1) for each in dict.fromkeys(used) if each]
    return definitions, imports + [(*each, 0) for each in dict.fromkeys(offered) if each]
