"""A path that is not valid Unicode is never named to a server: ty dies of one."""

import os
import re
import sys
from pathlib import Path

from ai_lsp.domain.errors import InputError

# Python keeps the bytes of a name that it cannot decode as halves of surrogate pairs.
_UNDECODED = re.compile("[\ud800-\udfff]")


def is_nameable(path: Path) -> bool:
    return not _UNDECODED.search(str(path))


def require_nameable(path: Path) -> None:
    if not is_nameable(path):
        shown = os.fsencode(path).decode(errors="backslashreplace")
        if (encoding := sys.getfilesystemencoding()) != "utf-8":
            raise InputError(f"This locale's {encoding} cannot spell {shown}. Set PYTHONUTF8=1.")
        raise InputError(f"The name {shown} is not valid UTF-8, which checkers need. Rename it.")
