"""Reads JSON with comments and trailing commas, as checkers' own settings files have them."""

import json
from pathlib import Path

from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.project_files import MisconfiguredError
from ai_lsp.syntax import jsonc


class NoObjectError(MisconfiguredError):
    """Valid JSON, to which the JSON server has no objection."""


def parse_settings(text: str, path: Path) -> dict[str, Json]:
    try:
        settings = jsonc.loads(text)
    except json.JSONDecodeError as error:
        raise MisconfiguredError(
            f"{path} is broken at line {error.lineno}: {error.msg}."
        ) from error
    except RecursionError as error:
        raise MisconfiguredError(f"{path} is nested too deeply.") from error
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
