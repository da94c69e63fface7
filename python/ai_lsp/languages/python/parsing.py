"""Reads TOML, INI and Python. A broken text holds nothing, since others report it."""

import ast
import configparser
import contextlib
import tomllib
import warnings
from collections.abc import Iterator
from functools import lru_cache


@lru_cache(maxsize=8)  # Each missing import of a file asks about the same manifest.
def parsed_toml(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def parsed_ini(text: str) -> configparser.RawConfigParser:
    parser = configparser.RawConfigParser(strict=False)
    with contextlib.suppress(configparser.Error):
        parser.read_string(text)
    return parser


def nodes_of(text: str) -> Iterator[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.walk(ast.parse(text))
    except (SyntaxError, ValueError, RecursionError):
        return iter(())
