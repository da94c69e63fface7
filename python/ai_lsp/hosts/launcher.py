"""The script that hosts' settings name. Its path stays the same when AI LSP is updated."""

import os
import re
import shlex
import sys
from pathlib import Path

from ai_lsp.hosts.adapters.base import Host
from ai_lsp.hosts.hook import PYTHON
from ai_lsp.system.files import write_atomically
from ai_lsp.system.folders import data_folder

# A host may start its hooks without these, and the hooks must find what the editor finds.
_CARRIED = ("AI_LSP_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "AI_LSP_NODE", "AI_LSP_NPM")
_GONE = "AI LSP is no longer installed. Install it again, or delete its hooks from the settings."


def path() -> Path:
    return data_folder() / "bin" / ("ai-lsp.cmd" if sys.platform == "win32" else "ai-lsp")


def install() -> None:
    """Points the launcher at the running installation."""
    carried = {name: os.environ[name] for name in _CARRIED if os.environ.get(name)}
    if "AI_LSP_HOME" in carried:
        carried["AI_LSP_HOME"] = str(data_folder())
    script = (_batch_file if sys.platform == "win32" else _shell_script)(carried)
    content = os.fsencode(script)
    if not path().exists() or path().read_bytes() != content:
        write_atomically(path(), content)
    path().chmod(0o755)


def hook_command(host: Host) -> str:
    """The command that a host's settings name."""
    if sys.platform != "win32":
        return f"{shlex.quote(str(path()))} hook {host.name}"
    if host.entry is None:  # Our own plugin runs it, in cmd.
        return f'"{path()}" hook {host.name}'
    return f"{for_any_shell(path().as_posix())} hook {host.name}"


def for_any_shell(program: str) -> str:
    """Quotes a program's absolute path so that PowerShell, Git Bash and cmd all run it.

    On Windows a host picks its shell when it starts. PowerShell takes a command that begins with
    a quote for a string, so only the odd characters are quoted: `C:/Users/Ann" "Lee/ai-lsp.cmd`.
    """

    def quoted(odd: re.Match[str]) -> str:
        # Only single quotes keep these two from being expanded.
        return f"'{odd[0]}'" if odd[0][0] in "$`" else f'"{odd[0]}"'

    return re.sub(r"[$`]+|[^\w:/.$`-]+", quoted, program)


def _shell_script(carried: dict[str, str]) -> str:
    lines = [
        "#!/bin/sh",
        "# Written by AI LSP (format 1), which keeps it up to date.",
        *(f"export {name}={shlex.quote(value)}" for name, value in carried.items()),
        f'[ -x {shlex.quote(sys.executable)} ] && exec {shlex.join(PYTHON)} ai_lsp "$@"',
        f"echo '{_GONE}' >&2",
        "exit 1",
    ]
    return "\n".join(lines) + "\n"


def _batch_file(carried: dict[str, str]) -> str:
    def literal(value: str) -> str:
        return value.replace("%", "%%")

    python, *options = PYTHON
    lines = [
        "@echo off",
        "rem Written by AI LSP (format 1), which keeps it up to date.",
        "setlocal",
        "chcp 65001 >nul <nul",  # It would swallow the hook's input.
        *(f'set "{name}={literal(value)}"' for name, value in carried.items()),
        f'if not exist "{literal(python)}" (echo {_GONE} 1>&2 & exit /b 1)',
        f'"{literal(python)}" {" ".join(options)} ai_lsp %*',
    ]
    return "\r\n".join(lines) + "\r\n"
