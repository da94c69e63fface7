"""Symbolic links, which Windows keeps for administrators and Wine only pretends to make."""

import contextlib
from pathlib import Path
from tempfile import TemporaryDirectory


def _can_link():
    with TemporaryDirectory() as folder, contextlib.suppress(OSError):
        Path(folder, "link").symlink_to(folder)
        return Path(folder, "link").is_symlink()
    return False


CAN_LINK = _can_link()
