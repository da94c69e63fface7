"""For each checker, which differences between two sets of its settings let more errors through."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any

from ai_lsp.lsp.config_files import list_of, table_at
from ai_lsp.settings.schema import Settings

Table = dict[str, Any]

_UNDER_STRICT = (
    *("noImplicitAny", "noImplicitThis", "strictNullChecks", "strictFunctionTypes"),
    *("strictBindCallApply", "strictPropertyInitialization", "strictBuiltinIteratorReturn"),
    "useUnknownInCatchVariables",
)
_TYPESCRIPT_CHECKS = (
    *("checkJs", "noUnusedLocals", "noUnusedParameters", "noImplicitReturns", "noImplicitOverride"),
    *("noFallthroughCasesInSwitch", "noUncheckedIndexedAccess", "exactOptionalPropertyTypes"),
    *("noPropertyAccessFromIndexSignature", "noUncheckedSideEffectImports"),
)
# Not `skipLibCheck`, which nearly every project needs for other people's packages.
_TYPESCRIPT_EXCUSES = (
    *("noCheck", "allowUnreachableCode", "allowUnusedLabels", "noStrictGenericChecks"),
    *("suppressExcessPropertyErrors", "suppressImplicitAnyIndexErrors"),
)
_NOT_SOURCES = frozenset(
    {"node_modules", "dist", "build", "out", "coverage", ".venv", "venv", "__pycache__", ".git"}
)
_LEVELS = {"ignore": 0, "none": 0, "false": 0, "information": 1, "warn": 2, "warning": 2}
_ERROR = 3
_MODES = {"off": 0, "basic": 1, "standard": 2, "strict": 3}


def of_project(old: Settings, new: Settings) -> Iterator[str]:
    for field in dataclasses.fields(Settings):
        was, now = getattr(old, field.name), getattr(new, field.name)
        if isinstance(was, tuple):
            if not set(was) <= set(now):
                yield f"`{field.name}` loses an entry."
        elif now > was if isinstance(was, int) else was != now != "strict":
            yield f"`{field.name}` goes from {was} to {now}."


def of_typescript(old: Table | None, new: Table | None) -> Iterator[str]:
    if new is None:
        yield from ["The project's checks are removed."] if old is not None else []
        return
    was, now = (table_at(side, "compilerOptions") for side in (old, new))
    yield from (
        f"`{n}` is turned on." for n in _TYPESCRIPT_EXCUSES if now.get(n) and not was.get(n)
    )
    if old is None:
        return
    checks = [name for name in _TYPESCRIPT_CHECKS if was.get(name) and not now.get(name)]
    if _is_lowered(was.get("strict"), now.get("strict")):
        checks.append("strict")
    else:
        checks += [
            name
            for name in _UNDER_STRICT
            if _is_lowered(was.get(name, was.get("strict")), now.get(name, now.get("strict")))
        ]
    yield from (f"`{name}` is turned off." for name in checks)
    yield from _lost(old, new, "extends")
    if "extends" in old:  # Otherwise it is inherited, and any list of files is a new one.
        yield from _narrowed(_with_files(old), _with_files(new))


def of_python(old: Table, new: Table) -> Iterator[str]:
    for name, compare in (("ty", _of_ty), ("pyright", _of_pyright)):
        if name in old and name not in new:
            yield f"The settings for {name} are removed."
        else:
            yield from compare(table_at(old, name), table_at(new, name))


def _of_ty(old: Table, new: Table) -> Iterator[str]:
    yield from _lowered(table_at(old, "rules"), table_at(new, "rules"))
    yield from _narrowed(table_at(old, "src"), table_at(new, "src"))
    was, now = table_at(old, "analysis"), table_at(new, "analysis")
    for name in ("allowed-unresolved-imports", "replace-imports-with-any"):
        yield from _gained(was, now, name)
    for override in _new_entries(old, new, "overrides"):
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
    yield from _narrowed(old, new)
    yield from _gained(old, new, "ignore")
    yield from _lost(old, new, "strict")
    if old.get("extends") != new.get("extends"):
        yield "`extends` names other settings."
    for environment in _new_entries(old, new, "executionEnvironments"):
        yield from _of_pyright({}, table_at(environment))


def _is_lowered(was: object, now: object) -> bool:
    """What an absent option means depends on TypeScript's version, so it ranks between."""
    ranks: dict[str, int] = {"False": 0, "True": 2}
    return ranks.get(str(now), 1) < ranks.get(str(was), 1)


def _lowered(old: Mapping[str, object], new: Mapping[str, object]) -> Iterator[str]:
    """A rule's default is not known here, so the doubt goes against the change."""
    for rule in dict.fromkeys([*old, *new]):
        was = _LEVELS.get(str(old.get(rule, "error")).lower(), _ERROR)
        if rule not in new and was == _ERROR:
            yield f"`{rule}` is no longer demanded."
        elif rule in new and _LEVELS.get(str(new[rule]).lower(), _ERROR) < was:
            yield f"`{rule}` is lowered to {str(new[rule]).lower()}."


def _with_files(config: Table) -> Table:
    if "files" not in config:
        return config
    return config | {"include": [*list_of(config.get("include")), *list_of(config["files"])]}


def _narrowed(old: Table, new: Table) -> Iterator[str]:
    yield from _gained(old, new, "exclude")
    kept = [_folder(entry) for entry in list_of(new.get("include", "."))]
    for entry in list_of(old.get("include", ".")):
        if not any(not folder or f"{_folder(entry)}/".startswith(f"{folder}/") for folder in kept):
            yield f"`include` no longer covers {entry}."


def _folder(pattern: object) -> str:
    return str(pattern).removeprefix("./").removesuffix("/*").removesuffix("**").rstrip("./")


def _gained(old: Table, new: Table, key: str) -> Iterator[str]:
    for entry in _new_entries(old, new, key):
        if _folder(entry).removeprefix("**/") not in _NOT_SOURCES:
            yield f"`{key}` gains {entry}."


def _lost(old: Table, new: Table, key: str) -> Iterator[str]:
    return (f"`{key}` loses {entry}." for entry in _new_entries(new, old, key))


def _new_entries(old: Table, new: Table, key: str) -> list[Any]:
    return [entry for entry in list_of(new.get(key)) if entry not in list_of(old.get(key))]
