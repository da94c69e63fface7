"""What a command gets from this machine: variables, the PATH, and the toolchains' folders."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from ai_lsp import languages
from ai_lsp.languages.toolchain import Home, gathered, own_python
from ai_lsp.settings.schema import TaskPermissions
from ai_lsp.system.platforms import link
from ai_lsp.system.programs import Programs
from ai_lsp.task.copy import WorkCopy

_INHERITED = gathered(
    lambda each: each.inherited_variables,
    *("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME", "USERNAME"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMDATA"),
    *("PROGRAMFILES(X86)", "NUMBER_OF_PROCESSORS", "PROCESSOR_ARCHITECTURE"),
    *("DEVELOPER_DIR", "SDKROOT"),
)
_FIXED = {
    "CI": "true",  # No runner waits in watch mode, or writes a snapshot that is missing.
    "NO_COLOR": "1",
    "TERM": "dumb",
    **dict(gathered(lambda each: each.variables.items())),
}
_CACHES = dict(gathered(lambda each: each.cache_variables.items()))
_HOMES = gathered(
    lambda each: each.homes,
    Home(".asdf", "ASDF_DATA_DIR"),
    Home(".tool-versions"),
    Home(".local/share/mise", "MISE_DATA_DIR"),
)
_PACKAGE_FOLDERS = gathered(lambda each: each.package_folders)
_LIBRARY_FOLDERS = gathered(lambda each: each.library_folders, "lib", "libexec")
_CREDENTIAL = re.compile(r"token|secret|passw|key|://[^/\s]*@", re.IGNORECASE)


def variables(
    copy: WorkCopy, permissions: TaskPermissions, folder: Path, scratch: Path, cache: Path
) -> dict[str, str]:
    """All that a command in `folder`, which is relative to the root, sees except the PATH."""
    environments = copy.environments(folder).values()
    places = {
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), scratch / "home"),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch / "tmp"),
        **{variable: cache / name for variable, name in _CACHES.items()},
        "GIT_CEILING_DIRECTORIES": copy.top.parent,
    }
    return {
        **_FIXED,
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **{name: str(place) for name, place in places.items()},
        **{name: value for each in environments for name, value in each.variables.items()},
        **named_variables(copy, permissions),
    }


def named_variables(copy: WorkCopy, permissions: TaskPermissions) -> dict[str, str]:
    """The variables that the user passes on, with paths into the original led into the copy."""
    return {
        name: os.pathsep.join(_in_copy(part, copy) for part in value.split(os.pathsep))
        for name in permissions.variables
        if (value := os.environ.get(name)) is not None
    }


def search_path(copy: WorkCopy, start: Path) -> str:
    """The PATH, with the project's own tools first. Nothing on it lies in the original."""
    above = (folder for folder in start.parents if folder.is_relative_to(copy.top))
    folders = (
        *(each.program.parent for each in copy.environments(start.relative_to(copy.root)).values()),
        *(folder / name / ".bin" for folder in (start, *above) for name in _PACKAGE_FOLDERS),
        *(
            folder
            for folder in Programs().folders()
            if Path.home().is_relative_to(copy.original_top)
            or not folder.resolve().is_relative_to(copy.original_top)
        ),
    )
    return os.pathsep.join(map(str, dict.fromkeys(folders)))


def link_toolchains(home: Path) -> None:
    """Links the toolchains into a temporary home, where each looks by default."""
    for name, place in _home_parts().items():
        link(home / name, place)


def needed_by(programs: Iterable[Path]) -> set[Path]:
    """What has to be readable for `programs` to run, and for the scripts that we run with them."""
    scripts = (Path(__file__).parent, Path(languages.__file__).parent)
    found = {*_home_parts().values(), Path(sys.base_prefix), *scripts}
    for program in (*programs, own_python()):
        found.add(program)
        found.update(_installation(program.resolve()))
    return found


def _home_parts() -> dict[Path, Path]:
    """The parts of the home folder that compilers and version managers need. None has a key."""
    parts = {}
    for default, variable, names in _HOMES:
        moved = os.environ.get(variable, "").split(os.pathsep)[0]
        for name in names:
            place = Path(moved or Path.home() / default, name).absolute()
            is_private = place.is_file() and _CREDENTIAL.search(place.read_text(errors="replace"))
            if place.exists() and not is_private:
                parts[Path(default, name)] = place
    return parts


def _installation(program: Path) -> Iterator[Path]:
    """The folder that came with a program, which holds its libraries."""
    for folder in program.parents:
        if folder.name in _PACKAGE_FOLDERS:
            yield folder
    prefix = program.parent.parent
    is_shared = prefix in (Path.home(), Path.home() / ".local")
    has_libraries = any((prefix / name).is_dir() for name in _LIBRARY_FOLDERS)
    if program.parent.name == "bin" and not is_shared and has_libraries:
        yield prefix


def _in_copy(value: str, copy: WorkCopy) -> str:
    is_original = Path(value).is_relative_to(copy.original_top)
    return str(copy.top / Path(value).relative_to(copy.original_top)) if is_original else value
