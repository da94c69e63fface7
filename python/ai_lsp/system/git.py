"""Reads a git repository without running any program that its configuration names."""

import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.system.processes import child_environment

_TIMEOUT_SECONDS = 120
_SAFE_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--no-optional-locks")
# A hook inherits these from git. They are relative, or about another repository than ours.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    may_fail: bool = False,
    index: Path | None = None,
) -> bytes:
    """The command's output. With `may_fail`, a failure gives none."""
    environment = {
        name: value
        for name, value in child_environment().items()
        # Settings come in numbered pairs, of which the keys have been taken for secrets.
        if name not in _HOOK_VARIABLES and name != "GIT_CONFIG_COUNT"
    }
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    try:
        result = subprocess.run(
            ["git", *_SAFE_OPTIONS, *_without_filters(folder, arguments), *arguments],
            cwd=folder,
            env=environment | {"LC_ALL": "C", "GIT_NO_LAZY_FETCH": "1"},
            input=stdin,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except OSError as error:
        raise InputError(f"Cannot run git in {folder}: {error.strerror}.") from error
    except subprocess.TimeoutExpired as error:
        raise InputError(f"git did not answer within {_TIMEOUT_SECONDS} s.") from error
    if result.returncode and not may_fail:
        cause = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        if "not a git repository" in cause:
            raise InputError(f"{folder} is not in a git repository. Make one with `git init`.")
        raise InputError(f"git failed in {folder}: {cause.removeprefix('fatal: ')}")
    return b"" if result.returncode else result.stdout


def top_level(folder: Path) -> Path:
    return Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()


def names(output: bytes) -> list[str]:
    """The fields of a command that was given `-z`."""
    return [os.fsdecode(name) for name in output.split(b"\0")[:-1]]


def blobs(folder: Path, ids: Iterable[str], *, may_lack: bool = False) -> dict[str, bytes]:
    """The contents by their ids. With `may_lack`, those that the repository lacks are left out."""
    wanted = sorted(set(ids))
    output = git(folder, "cat-file", "--batch", stdin="".join(f"{id}\n" for id in wanted).encode())
    contents, start = {}, 0
    for name in wanted:
        header = output[start : output.index(b"\n", start)]
        start += len(header) + 1
        if (size := header.split()[-1]).isdigit():
            contents[name] = output[start : start + int(size)]
            start += int(size) + 1
        elif not may_lack:
            raise InputError(f"The repository lacks the object {name}. Fetch it first.")
    return contents


def _without_filters(folder: Path, arguments: Sequence[str]) -> list[str]:
    """Options that switch off the `clean` filters, which git would run to compare a file."""
    if not arguments[0].startswith("diff"):
        return []
    keys = git(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", may_fail=True)
    filters = {key.rpartition(".")[0] for key in names(keys)}
    settings = ("clean=", "process=", "required=false")
    return [
        part for name in filters for setting in settings for part in ("-c", f"{name}.{setting}")
    ]
