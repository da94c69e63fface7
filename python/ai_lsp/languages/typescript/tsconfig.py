"""As much of a tsconfig or jsconfig as it takes to choose a TypeScript for it."""

import functools
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ai_lsp.lsp.config_files import list_of, parse_settings, table_at
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles

NAMES = ("tsconfig.json", "jsconfig.json")

_REMOVED_OPTIONS = frozenset(
    {"baseUrl", "outFile", "out", "downlevelIteration", "importsNotUsedAsValues", "charset"}
    | {"preserveValueImports", "keyofStringsOnly", "noImplicitUseStrict", "noStrictGenericChecks"}
    | {"suppressExcessPropertyErrors", "suppressImplicitAnyIndexErrors"}
)
_REMOVED_VALUES = {
    "target": ("es3", "es5"),
    "module": ("amd", "umd", "system", "none"),
    "moduleResolution": ("node", "node10", "classic"),
    "esModuleInterop": ("false",),
    "allowSyntheticDefaultImports": ("false",),
    "alwaysStrict": ("false",),
}
_parse = functools.lru_cache(maxsize=256)(parse_settings)


@dataclass
class Tsconfig:
    options: dict[str, Json] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # Itself, and those that it extends.
    references: list[Path] = field(default_factory=list)
    included: list[Path] = field(default_factory=list)  # Up to the first wildcard of each.
    lacks_base: bool = False  # It extends a package that is not installed, or the next.
    ungenerated_base: str = ""  # In a hidden folder, where a framework writes it.

    @property
    def has_removed_options(self) -> bool:
        return any(
            name in _REMOVED_OPTIONS or str(value).lower() in _REMOVED_VALUES.get(name, ())
            for name, value in self.options.items()
            if value is not None
        )


def is_config(path: Path, text: str) -> bool:
    is_named_so = "tsconfig" in path.name or "jsconfig" in path.name
    return path.suffix == ".json" and (is_named_so or '"compilerOptions"' in text)


def read(path: Path, files: ProjectFiles) -> Tsconfig:
    config = Tsconfig()
    settings = _extend(config, path, files, ())
    for reference in list_of(settings.get("references")):
        target = joined(path.parent, str(table_at(reference).get("path", "")))
        config.references.append(target if target.suffix == ".json" else target / NAMES[0])
    return config


def nearest(folder: Path, files: ProjectFiles) -> Path | None:
    """The config of a folder. A package without one of its own may belong to one further up."""
    found = (above / name for above in (folder, *folder.parents) for name in NAMES)
    return next((path for path in found if files.has(path.parent, path.name)), None)


def with_references(path: Path, files: ProjectFiles) -> list[Tsconfig]:
    """With those beside it that it refers to, among which it shares out its folder's files."""
    config = files.once(read, path)
    beside = (other for other in config.references if other.parent == path.parent)
    return [config, *(files.once(read, other) for other in beside if files.is_file(other))]


def installed_package(name: str, folder: Path, files: ProjectFiles) -> Path | None:
    for above in (folder, *folder.parents):
        found = above / "node_modules" / name
        if files.has(above, "node_modules") and os.path.exists(found):  # noqa: PTH110 - any name.
            return found
    return None


def major_version(folder: Path, files: ProjectFiles) -> int | None:
    """Of the TypeScript that the project has installed or, failing that, declares."""
    if installed := installed_package("typescript/package.json", folder, files):
        versions = [manifest(installed, files).get("version")]
    else:
        inside = (above for above in folder.parents if above.is_relative_to(files.root))
        versions = [
            table_at(manifest(above / "package.json", files), kind).get("typescript")
            for above in (folder, *inside)
            for kind in ("devDependencies", "dependencies")
        ]
    majors = (re.match(r"[~^=v]*(\d+)", str(version)) for version in versions)
    return next((int(major[1]) for major in majors if major), None)


def manifest(path: Path, files: ProjectFiles) -> dict[str, Json]:
    """A package.json. One that is missing or broken is empty."""
    try:
        return _parse(files.text(path), path)
    except MisconfiguredError:
        return {}


def _extend(config: Tsconfig, path: Path, files: ProjectFiles, chain: tuple[Path, ...]) -> Json:
    if path in chain:
        raise MisconfiguredError(f"{path} is broken: it extends itself.")
    settings = _parse(files.text(path), path)
    for name in map(str, list_of(settings.get("extends"))):
        if base := _base(name, path.parent, files):
            _extend(config, base, files, (*chain, path))
        elif re.search(r"/\.\w[^/]*/", name):
            config.lacks_base, config.ungenerated_base = True, name
        elif name.startswith("."):
            raise MisconfiguredError(f"{path} is broken: it extends {name!r}, which is no file.")
        else:
            config.lacks_base = True
    config.options |= table_at(settings, "compilerOptions")
    patterns = [*list_of(settings.get("include")), *list_of(settings.get("files"))]
    config.included += [joined(path.parent, str(each).partition("*")[0]) for each in patterns]
    config.files.append(path)
    return settings


def _base(name: str, folder: Path, files: ProjectFiles) -> Path | None:
    if name.startswith(".") or Path(name).is_absolute():
        targets = [joined(folder, name)]
    else:
        parts = name.split("/")
        length = 2 if name.startswith("@") else 1
        if not (package := installed_package("/".join(parts[:length]), folder, files)):
            return None
        inner = "/".join([".", *parts[length:]])
        exported = table_at(manifest(package / "package.json", files), "exports").get(inner)
        targets = [package / entry for entry in (exported, inner) if isinstance(entry, str)]
    candidates = (
        path for target in targets for path in (target, Path(f"{target}.json"), target / NAMES[0])
    )
    return next((path.resolve() for path in candidates if files.is_file(path)), None)


def joined(folder: Path, relative: str) -> Path:
    return Path(os.path.normpath(folder / relative))
