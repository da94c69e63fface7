"""What the system under the tests can do."""

import contextlib
import ctypes
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


def _can_link():
    """Windows keeps symbolic links for administrators, and Wine only pretends to make them."""
    with TemporaryDirectory() as folder, contextlib.suppress(OSError):
        Path(folder, "link").symlink_to(folder)
        return Path(folder, "link").is_symlink()
    return False


CAN_LINK = _can_link()
IS_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")

needs_gits_shell = pytest.mark.skipif(IS_WINE, reason="The git under Wine has no shell.")
