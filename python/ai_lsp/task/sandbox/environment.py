"""The variables that a command sees: a few harmless ones of the user's, and those they named."""

import os
from pathlib import Path

from ai_lsp.settings.schema import TaskPermissions
from ai_lsp.system.programs import Programs
from ai_lsp.task.copy import WorkCopy

_HARMLESS = (
    *("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME", "USERNAME"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMDATA"),
    *("PROGRAMFILES(X86)", "NUMBER_OF_PROCESSORS", "PROCESSOR_ARCHITECTURE"),
    *("DEVELOPER_DIR", "SDKROOT", "GOROOT", "CGO_ENABLED", "RUSTUP_TOOLCHAIN", "PYENV_VERSION"),
)
_FIXED = {
    "CI": "true",  # No runner waits in watch mode, or writes a snapshot that is missing.
    "NO_COLOR": "1",
    "TERM": "dumb",
    # An edit that keeps a file's size, within a second, would not refresh its bytecode.
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
    "PIP_NO_INDEX": "1",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "COREPACK_ENABLE_NETWORK": "0",
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
}


def variables(
    copy: WorkCopy, permissions: TaskPermissions, python: Path | None, scratch: Path, cache: Path
) -> dict[str, str]:
    places = {
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), scratch / "home"),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch / "tmp"),
        **({"VIRTUAL_ENV": python.parent.parent} if python else {}),
        "GOCACHE": cache / "go",
        "CARGO_TARGET_DIR": cache / "cargo",
        "GIT_CEILING_DIRECTORIES": copy.top.parent,
    }
    return {
        **_FIXED,
        **{name: os.environ[name] for name in _HARMLESS if name in os.environ},
        **{name: str(place) for name, place in places.items()},
        **named_variables(copy, permissions),
    }


def named_variables(copy: WorkCopy, permissions: TaskPermissions) -> dict[str, str]:
    """One such as PYTHONPATH must not lead back to the original's code."""
    return {
        name: os.pathsep.join(_in_copy(part, copy) for part in value.split(os.pathsep))
        for name in permissions.variables
        if (value := os.environ.get(name)) is not None
    }


def search_path(copy: WorkCopy, start: Path, python: Path | None) -> str:
    """The project's own tools first. Nothing on it lies in the original."""
    above = (folder for folder in start.parents if folder.is_relative_to(copy.top))
    folders = (
        *([python.parent] if python else []),
        *(folder / "node_modules/.bin" for folder in (start, *above)),
        *(
            folder
            for folder in Programs().folders()
            if Path.home().is_relative_to(copy.original_top)
            or not folder.resolve().is_relative_to(copy.original_top)
        ),
    )
    return os.pathsep.join(map(str, dict.fromkeys(folders)))


def _in_copy(value: str, copy: WorkCopy) -> str:
    is_original = Path(value).is_relative_to(copy.original_top)
    return str(copy.top / Path(value).relative_to(copy.original_top)) if is_original else value
