"""Reads JSON with comments and trailing commas, as checkers' own settings files have them."""

import json
import re
from pathlib import Path

from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.project_files import MisconfiguredError

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")


class NoObjectError(MisconfiguredError):
    """Valid JSON, to which the JSON server has no objection."""


def parse_settings(text: str, path: Path) -> dict[str, Json]:
    for extra in (_COMMENT, _TRAILING_COMMA):
        text = extra.sub(lambda found: found[1] or "\n" * found[0].count("\n") + " ", text)
    try:
        settings = json.loads(text.rstrip() or "{}", strict=False)
    except json.JSONDecodeError as error:
        raise MisconfiguredError(
            f"{path} is broken at line {error.lineno}: {error.msg}."
        ) from error
    if not isinstance(settings, dict):
        raise NoObjectError(f"{path} is broken: it must hold one object.")
    return settings


def table_at(settings: Json, *keys: str) -> dict[str, Json]:
    """A nested table; empty where it is missing or something else."""
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, dict) else {}


def list_of(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [value] if value else []
