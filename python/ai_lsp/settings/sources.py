"""Where settings come from. Each source is parsed once, and later sources win:

the defaults, the user's settings.toml, the editor, the project's ai-lsp.toml, command-line flags.
"""

import dataclasses
import difflib
import functools
import logging
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.settings.exemptions import validate
from ai_lsp.settings.schema import Scope, Settings
from ai_lsp.settings.values import convert
from ai_lsp.system.files import read_text
from ai_lsp.system.folders import config_folder

PROJECT_FILE = "ai-lsp.toml"

OnProblem = Callable[[InputError], None]

_FIELDS = {field.name: field for field in dataclasses.fields(Settings)}
_BELONGING_TO_PROVIDER = {
    "provider": ("base_url", "model"),
    "task_provider": ("task_base_url", "task_model"),
}
_log = logging.getLogger(__name__)


def refuse(problem: InputError) -> None:
    raise problem


def load_settings(
    root: Path | None = None,
    *,
    editor: Mapping[str, object] | None = None,
    flags: Mapping[str, object] | None = None,
    on_problem: OnProblem = refuse,
) -> Settings:
    """The settings in force. If `on_problem` returns, the value at fault is left out."""
    sources = (
        _from_file(user_file(), on_problem, trusted=True),
        _parse(editor or {}, "the editor's settings", on_problem, trusted=True),
        _from_file(root / PROJECT_FILE, on_problem, trusted=False) if root else {},
        _parse(flags or {}, "the command line", on_problem, trusted=True),
    )
    return functools.reduce(_overridden, sources, Settings())


def with_project_file(settings: Settings, text: str) -> Settings:
    """`settings` under an ai-lsp.toml that is not the one on disk, such as a commit's."""
    return _overridden(settings, _from_toml(text, PROJECT_FILE, refuse, trusted=False))


def settings_before(
    root: Path, changes: list[FileChange], editor: dict[str, object] | None = None
) -> Settings:
    """The settings under the ai-lsp.toml that `changes` began with."""
    for change in changes:
        if change.old_path == root / PROJECT_FILE:
            try:
                return with_project_file(load_settings(editor=editor), change.before or "")
            except InputError:
                # It was broken, and the change may be what mends it.
                return load_settings(editor=editor)
    return load_settings(root, editor=editor)


def user_file() -> Path:
    return config_folder() / "settings.toml"


def _overridden(settings: Settings, values: dict[str, Any]) -> Settings:
    # A later source can exclude more, but a repository must not undo the user's exclusions.
    exclude = (*settings.exclude, *values.get("exclude", ()))
    for provider, belongings in _BELONGING_TO_PROVIDER.items():
        # Or the new provider's key would go to the old provider's address.
        if values.get(provider) not in (None, getattr(settings, provider)):
            values = dict.fromkeys(belongings, "") | values
    return dataclasses.replace(settings, **{**values, "exclude": exclude})


def _from_file(path: Path, on_problem: OnProblem, *, trusted: bool) -> dict[str, Any]:
    try:
        text = read_text(path) if path.exists() else ""
    except InputError as problem:
        on_problem(problem)
        return {}
    return _from_toml(text, str(path), on_problem, trusted=trusted)


def _from_toml(text: str, source: str, on_problem: OnProblem, *, trusted: bool) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        on_problem(InputError(f"{source} is not valid TOML: {error}."))
        return {}
    return _parse(table, source, on_problem, trusted=trusted)


def _parse(
    raw: Mapping[str, object], source: str, on_problem: OnProblem, *, trusted: bool
) -> dict[str, Any]:
    values = {}
    for key, value in raw.items():
        try:
            field = _field_for(key)
            scope = field.metadata["scope"]
            if trusted and scope is Scope.TEAM:
                raise InputError(f"{key} can be set only in a project's {PROJECT_FILE}.")
            if trusted or scope in (Scope.PROJECT, Scope.TEAM):
                values[field.name] = _checked(value, field, key)
            else:
                _log.warning("%s cannot set %s: only your own settings can.", source, key)
        except InputError as problem:
            on_problem(InputError(f"In {source}: {problem}"))
    return values


def _field_for(key: str) -> dataclasses.Field[Any]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", key).lower()
    if name in _FIELDS:
        return _FIELDS[name]
    similar = difflib.get_close_matches(name, _FIELDS, n=1)
    hint = f" Did you mean {similar[0]}?" if similar else ""
    raise InputError(f"there is no setting {key}.{hint}")


def _checked(value: object, field: dataclasses.Field[Any], key: str) -> Any:
    converted = convert(value, field.type, key)
    if field.type is int and converted < field.metadata["minimum"]:
        raise InputError(f"{key} must be at least {field.metadata['minimum']}, not {converted}.")
    if field.metadata["scope"] is Scope.TEAM:
        for exemption in converted:
            validate(exemption, key)
    return converted
