"""What a connection means to git: shared hooks are committed, and personal ones are hidden."""

import contextlib
import os
import re
import shlex
from importlib.resources import files
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.adapters.base import Host
from ai_lsp.system.files import save
from ai_lsp.system.git import git

FOLDER = ".ai-lsp"
SCRIPT = f"{FOLDER}/hook"  # With no extension, or `--require-checked` would want it checked.

_ATTRIBUTES = f"{FOLDER}/.gitattributes"


def hook_command(host: Host, root: Path) -> str:
    """A command that means the same in sh and PowerShell, and in cmd for hosts that use it.

    git runs such an alias in its own shell, at the top of the repository.
    """
    if host.follows_shell:
        # The agent may have entered another repository, whose script must never run.
        alias = f"'alias.ai-lsp=!IFS=; cd ${{{host.project_variable}:-.}} && sh {SCRIPT}'"
    elif re.search(r"""["'$%`\\]""", prefix := _prefix(root)):
        raise InputError(f"Shells disagree on how to spell {prefix}. Connect in another folder.")
    else:
        alias = f'"alias.ai-lsp=!sh {shlex.quote(prefix + SCRIPT)}"'
    return f"git -c {alias} ai-lsp hook {host.name}"


def write_script(root: Path) -> None:
    script = (files("ai_lsp.hosts") / "shared_hook.sh").read_text("utf-8")
    save(root / SCRIPT, script.encode())
    save(root / _ATTRIBUTES, b"# A shell cannot read Windows' line ends.\n* text eol=lf\n")


def remove_script(root: Path) -> None:
    for name in (SCRIPT, _ATTRIBUTES):
        (root / name).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # Only an empty folder goes.
        (root / FOLDER).rmdir()


def is_ignored(root: Path, name: str) -> bool:
    """Whether `git add` passes over the file. A tracked one is never ignored."""
    return bool(_ask(root, "check-ignore", "--", name))


def hide(root: Path, name: str) -> None:
    """Has git ignore a file in this clone alone, if it can."""
    if (exclude := _exclude_file(root)) and not is_ignored(root, name):
        with contextlib.suppress(OSError, InputError):
            old = exclude.read_bytes() if exclude.exists() else b""
            if (entry := _entry(root, name)) not in old:
                save(exclude, old + entry)


def unhide(root: Path, name: str) -> None:
    exclude, entry = _exclude_file(root), _entry(root, name)
    if exclude and exclude.is_file() and entry in (content := exclude.read_bytes()):
        save(exclude, content.replace(entry, b""))


def _entry(root: Path, name: str) -> bytes:
    pattern = re.sub(r"[\\*?\[]", r"\\\g<0>", _prefix(root) + name)
    return os.fsencode(f"\n# Hooks from `ai-lsp connect`, for this machine.\n/{pattern}\n")


def _exclude_file(root: Path) -> Path | None:
    name = _ask(root, "rev-parse", "--git-path", "info/exclude")
    return root / name if name else None


def _prefix(root: Path) -> str:
    """The way from the top of the repository, with a final slash."""
    return _ask(root, "rev-parse", "--show-prefix")


def _ask(root: Path, *arguments: str) -> str:
    """Empty outside a repository, and where there is no git."""
    try:
        return os.fsdecode(git(root, *arguments)).rstrip("\r\n")
    except InputError:
        return ""
