"""Which changes to a tsconfig let more errors through."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ai_lsp.languages.leniency import Table, lost, narrowed
from ai_lsp.languages.typescript import tsconfig
from ai_lsp.lsp.config_files import list_of, parse_settings, table_at

_Read = Callable[[Path], str | None]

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


def in_force(path: Path, root: Path, read: _Read) -> Table | None:
    """The config with its bases or, if it does not exist, the one that takes its place."""
    if read(path) is not None:
        return _with_bases(path, read, ())
    if path.name not in tsconfig.NAMES:
        return None
    above = (folder / "tsconfig.json" for folder in path.parents if folder.is_relative_to(root))
    inherited = next((file for file in above if read(file) is not None), None)
    if inherited is None:
        return None
    # Its lists of files are about another folder.
    return {"compilerOptions": _with_bases(inherited, read, ())["compilerOptions"]}


def loosened(old: Table | None, new: Table | None) -> Iterator[str]:
    if new is None:
        if old is not None:
            yield "The project's checks are removed."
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
    yield from lost(old, new, "extends")
    if "extends" in old:  # Otherwise it is inherited, and any list of files is a new one.
        yield from narrowed(_with_files(old), _with_files(new))


def _with_bases(path: Path, read: _Read, chain: tuple[Path, ...]) -> Table:
    """`extends` is left with the bases that are packages."""
    own = parse_settings(read(path) or "", path)
    merged: Table = {}
    options: Table = {}
    packages = []
    for name in map(str, list_of(own.get("extends"))):
        file = tsconfig.joined(path.parent, name.removesuffix(".json") + ".json")
        if name.startswith(".") and file not in chain and read(file) is not None:
            base = _with_bases(file, read, (*chain, path))
            merged, options = merged | base, options | base["compilerOptions"]
            packages += base["extends"]
        else:
            packages.append(name)
    options |= table_at(own, "compilerOptions")
    return merged | own | {"compilerOptions": options, "extends": packages}


def _is_lowered(was: object, now: object) -> bool:
    """What an absent option means depends on TypeScript's version, so it ranks between."""
    ranks: dict[str, int] = {"False": 0, "True": 2}
    return ranks.get(str(now), 1) < ranks.get(str(was), 1)


def _with_files(config: Table) -> Table:
    if "files" not in config:
        return config
    return config | {"include": [*list_of(config.get("include")), *list_of(config["files"])]}
