"""The user's answer to the one question about downloads."""

import json
from pathlib import Path

from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder


def downloads_allowed() -> bool | None:
    """Whether the user allows downloads; None until they have answered."""
    try:
        return json.loads(_file().read_bytes())["downloads"] is True
    except (OSError, ValueError, KeyError, TypeError):
        return None


def record_answer(*, allowed: bool) -> None:
    write_atomically(_file(), json.dumps({"format": 1, "downloads": allowed}).encode())


def _file() -> Path:
    return data_folder() / "consent.json"
