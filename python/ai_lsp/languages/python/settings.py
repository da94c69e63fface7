"""A project's settings for its checkers, and which changes to them let more errors through."""

import configparser
import functools
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ai_lsp.languages.leniency import Table, gained, lost, narrowed, new_entries
from ai_lsp.lsp.config_files import parse_settings, table_at
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles

SETTINGS_FILES = ("pyproject.toml", "ty.toml", "pyrightconfig.json")
MYPY_FILES = ("mypy.ini", ".mypy.ini", "setup.cfg")

_LEVELS = {"ignore": 0, "none": 0, "false": 0, "information": 1, "warn": 2, "warning": 2}
_ERROR = 3
_MODES = {"off": 0, "basic": 1, "standard": 2, "strict": 3}
_MENTION = re.compile(r"tool\.(ty\b|pyright|mypy)|^\[mypy", re.MULTILINE)
_MYPY_DEMANDS = ("strict", "disallow_", "warn_", "check_", "no_implicit_", "extra_checks")
_MYPY_EXCUSES = ("ignore_", "allow_", "implicit_")


def configured_tools(folder: Path, files: ProjectFiles) -> Table:
    """The settings of each checker that the project configures, by its name."""

    def read(path: Path) -> str | None:
        text = files.text(path) if files.has(folder, path.name) else None
        # A broken file of general settings matters only if it means to configure a checker.
        is_general = path.name in ("pyproject.toml", "setup.cfg")
        return None if is_general and not _MENTION.search(text or "") else text

    tools = tools_in(folder, read) or {}
    return {name: table_at(tools, name) for name in ("mypy", "ty", "pyright") if name in tools}


def tools_in(folder: Path, read: Callable[[Path], str | None]) -> Table | None:
    """The settings of each tool, by its name. None if the folder has no file of settings."""
    manifest, ty, pyright = (folder / name for name in SETTINGS_FILES)
    paths = (manifest, ty, pyright, *(folder / name for name in MYPY_FILES))
    texts = {path: text for path in paths if (text := read(path)) is not None}
    if not texts:
        return None
    tools = dict(table_at(parse_toml(texts.get(manifest, ""), manifest), "tool"))
    if ty in texts:
        tools["ty"] = parse_toml(texts[ty], ty)
    if pyright in texts:
        tools["pyright"] = parse_settings(texts[pyright], pyright)
    for path in (folder / name for name in reversed(MYPY_FILES)):
        is_first_choice = path.suffix == ".ini" or "mypy" not in tools
        if is_first_choice and "[mypy" in texts.get(path, ""):
            tools["mypy"] = _parse_mypy(texts[path], path)
    return tools


def _parse_mypy(text: str, path: Path) -> Table:
    """In the form that the same settings have in a pyproject.toml."""
    parser = configparser.RawConfigParser()
    try:
        parser.read_string(text, path.name)
    except configparser.Error as error:
        raise MisconfiguredError(f"{path} is broken: {error}.") from error
    sections = {
        name: {key: parser.BOOLEAN_STATES.get(it.lower(), it) for key, it in parser.items(name)}
        for name in parser.sections()
    }
    overrides = [
        {"module": name.removeprefix("mypy-"), **options}
        for name, options in sections.items()
        if name.startswith("mypy-")
    ]
    return {**sections.get("mypy", {}), "overrides": overrides}


@functools.lru_cache(maxsize=64)
def parse_toml(text: str, path: Path) -> Table:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MisconfiguredError(f"{path} is broken: {error}.") from error


def loosened(old: Table, new: Table) -> Iterator[str]:
    for name, compare in (("mypy", _of_mypy), ("ty", _of_ty), ("pyright", _of_pyright)):
        if name in old and name not in new:
            yield f"The settings for {name} are removed."
        elif name in old or name != "mypy":  # Until it is configured, mypy decides nothing.
            yield from compare(table_at(old, name), table_at(new, name))


def _of_mypy(old: Table, new: Table) -> Iterator[str]:
    for key in dict.fromkeys([*old, *new]):
        was, now = old.get(key), new.get(key)
        if key.startswith(_MYPY_DEMANDS) and now != was and (was or now is False) and not now:
            yield f"`{key}` is no longer demanded."
        elif key.startswith(_MYPY_EXCUSES) and now and not was:
            yield f"`{key}` is turned on."
    for key in ("exclude", "disable_error_code"):
        yield from gained(old, new, key)
    for key in ("files", "packages", "modules", "plugins", "enable_error_code"):
        yield from lost(old, new, key)
    for override in map(table_at, new_entries(old, new, "overrides")):
        # A package that has no types is no fault of the project.
        options = {key: it for key, it in override.items() if key != "ignore_missing_imports"}
        yield from _of_mypy({}, options)


def _of_ty(old: Table, new: Table) -> Iterator[str]:
    yield from _lowered(table_at(old, "rules"), table_at(new, "rules"))
    yield from narrowed(table_at(old, "src"), table_at(new, "src"))
    was, now = table_at(old, "analysis"), table_at(new, "analysis")
    for name in ("allowed-unresolved-imports", "replace-imports-with-any"):
        yield from gained(was, now, name)
    for override in new_entries(old, new, "overrides"):
        yield from _of_ty({}, {key: table_at(override, key) for key in ("rules", "analysis")})


def _of_pyright(old: Table, new: Table) -> Iterator[str]:
    was, now = (str(side.get("typeCheckingMode", "standard")) for side in (old, new))
    if _MODES.get(now, 0) < _MODES.get(was, 0):
        yield f"`typeCheckingMode` goes from {was} to {now}."
    prefixes = ("report", "strict", "analyzeUnannotated")
    yield from _lowered(
        *(
            {
                key: value
                for key, value in side.items()
                if key.startswith(prefixes) and key != "strict"
            }
            for side in (old, new)
        )
    )
    yield from narrowed(old, new)
    yield from gained(old, new, "ignore")
    yield from lost(old, new, "strict")
    if old.get("extends") != new.get("extends"):
        yield "`extends` names other settings."
    for environment in new_entries(old, new, "executionEnvironments"):
        yield from _of_pyright({}, table_at(environment))


def _lowered(old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    """A rule's default is not known here, so the doubt goes against the change."""
    for rule in dict.fromkeys([*old, *new]):
        was = _LEVELS.get(str(old.get(rule, "error")).lower(), _ERROR)
        if rule not in new and was == _ERROR:
            yield f"`{rule}` is no longer demanded."
        elif rule in new and _LEVELS.get(str(new[rule]).lower(), _ERROR) < was:
            yield f"`{rule}` is lowered to {str(new[rule]).lower()}."
