"""Where AI LSP keeps its own files. `AI_LSP_HOME` puts all of them in one folder."""

import hashlib
import os
from pathlib import Path

from ai_lsp.system.platforms import user_folder


def data_folder() -> Path:
    """Models, checkers and state."""
    return _folder("XDG_DATA_HOME", ".local/share")


def config_folder() -> Path:
    """The user's settings.toml."""
    return _folder("XDG_CONFIG_HOME", ".config")


def undo_folder() -> Path:
    """What files held before a task's change, for as long as that is being written."""
    return data_folder() / "undo"


def name_for(path: Path) -> str:
    """A file name that stands for a path, however that is spelt."""
    return hashlib.sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:16]


def _folder(xdg_variable: str, xdg_default: str) -> Path:
    if home := os.environ.get("AI_LSP_HOME"):
        return Path(home).absolute()
    return user_folder(xdg_variable, xdg_default) / "ai-lsp"
