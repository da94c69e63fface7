"""A project's settings for ty and Pyright, and which changes to them let more errors through."""

import functools
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ai_lsp.languages.leniency import Table, gained, lost, narrowed, new_entries
from ai_lsp.lsp.config_files import parse_settings, table_at
from ai_lsp.lsp.project_files import MisconfiguredError

SETTINGS_FILES = ("pyproject.toml", "ty.toml", "pyrightconfig.json")

_LEVELS = {"ignore": 0, "none": 0, "false": 0, "information": 1, "warn": 2, "warning": 2}
_ERROR = 3
_MODES = {"off": 0, "basic": 1, "standard": 2, "strict": 3}


def tools_in(folder: Path, read: Callable[[Path], str | None]) -> Table | None:
    """The settings of each tool, by its name. None if the folder has no file of settings."""
    manifest, ty, pyright = (folder / name for name in SETTINGS_FILES)
    texts = {path: text for path in (manifest, ty, pyright) if (text := read(path)) is not None}
    if not texts:
        return None
    tools = dict(table_at(parse_toml(texts.get(manifest, ""), manifest), "tool"))
    if ty in texts:
        tools["ty"] = parse_toml(texts[ty], ty)
    if pyright in texts:
        tools["pyright"] = parse_settings(texts[pyright], pyright)
    return tools


@functools.lru_cache(maxsize=64)
def parse_toml(text: str, path: Path) -> Table:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MisconfiguredError(f"{path} is broken: {error}.") from error


def loosened(old: Table, new: Table) -> Iterator[str]:
    for name, compare in (("ty", _of_ty), ("pyright", _of_pyright)):
        if name in old and name not in new:
            yield f"The settings for {name} are removed."
        else:
            yield from compare(table_at(old, name), table_at(new, name))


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
