"""Tries whether the engine can run on this machine, which needs no model, and says why not."""

import platform
import re
import signal
import sys
from asyncio.subprocess import PIPE
from pathlib import Path

from ai_lsp.domain.errors import ModelError
from ai_lsp.system import processes

ENGINE_SERVER = (sys.executable, "-P", str(Path(__file__).with_name("engine_server.py")))

_TRIAL_SECONDS = 120
_LEAST_MACOS = (13, 3)
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)
_REMEDY_BY_WORDS = {
    r"No module named 'xllamacpp'": (
        "this installation of AI LSP was made without it. Install AI LSP in full"
    ),
    r"libgomp\.so": (
        "the library libgomp.so.1 is missing. "
        "Install the package libgomp1 (Debian, Ubuntu) or libgomp (Fedora, Red Hat)"
    ),
    r"DLL load failed": (
        "MSVCP140.dll or VCOMP140.DLL is missing. Install the Microsoft Visual C++ "
        "Redistributable for x64 (`winget install Microsoft.VCRedist.2015+.x64`)"
    ),
}


async def require_engine() -> None:
    """Raises `ModelError`, with the cause and its remedy, unless the engine starts."""
    try:
        process = await processes.spawn([*ENGINE_SERVER, "--try"], stderr=PIPE)
    except OSError as error:
        raise ModelError(f"The model's engine cannot start: {error.strerror}.") from error
    try:
        _, errors = await processes.communicate(process, _TRIAL_SECONDS)
    except TimeoutError:
        raise ModelError(f"The model's engine did not start in {_TRIAL_SECONDS} s.") from None
    if process.returncode:
        raise ModelError(
            f"The model's engine cannot run: {_cause(process.returncode, errors)}. "
            'The gate works without it, and so does a model service: see "Choose a model".'
        )


def _cause(status: int, errors: bytes) -> str:
    if macos := platform.mac_ver()[0]:
        is_too_old = tuple(map(int, macos.split("."))) < _LEAST_MACOS
        if is_too_old:
            return f"it needs macOS 13.3, and this is {macos}. Update, and install AI LSP again"
    if status in _ILLEGAL_INSTRUCTION:
        return (
            "this processor lacks instructions that it needs, such as AVX2. "
            "In a virtual machine, pass the host's processor type through"
        )
    last_line = errors.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
    known = (remedy for words, remedy in _REMEDY_BY_WORDS.items() if re.search(words, last_line))
    return next(known, last_line or f"it ended with status {status}")
