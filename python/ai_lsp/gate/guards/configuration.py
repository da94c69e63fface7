"""Finds the ways in which a change to a file of settings makes the checks more lenient."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ai_lsp.domain.edits import FileChange, overlays_of
from ai_lsp.domain.errors import AiLspError
from ai_lsp.gate.guards import leniency
from ai_lsp.gate.guards.leniency import Table
from ai_lsp.languages.python import servers as python
from ai_lsp.languages.typescript import tsconfig
from ai_lsp.lsp.config_files import NoObjectError, list_of, parse_settings, table_at
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import PROJECT_FILE, with_project_file
from ai_lsp.system.files import saved
from ai_lsp.system.walk import walk

_Read = Callable[[Path], str | None]

_SCRIPTS = (".ts", ".tsx", ".mts", ".cts")


class BrokenSettingsError(AiLspError):
    """The new text of a file of settings cannot be used."""


class Configurations:
    """Compares what is in force, not the texts: a new file may override one beside or above it."""

    def __init__(self, changes: Sequence[FileChange], root: Path) -> None:
        self._root = root
        self._old, self._new = overlays_of(changes)

    def loosened(self, change: FileChange) -> list[str]:
        paths = dict.fromkeys((change.old_path, change.path))
        return [how for path in paths for how in self._loosened(path)]

    def _loosened(self, path: Path) -> Iterator[str]:
        name = path.name.lower()
        if name == PROJECT_FILE:
            yield from self._compare(path, _project_settings, leniency.of_project)
        elif name in python.SETTINGS_FILES and self._governs_old_code(path, (".py", ".pyi")):
            yield from self._compare(path, self._python_settings, leniency.of_python)
        elif tsconfig.is_config(path, self._before(path) or "") and self._governs_old_code(
            path, _SCRIPTS
        ):
            yield from self._compare(path, self._typescript_settings, leniency.of_typescript)

    def _compare(
        self, path: Path, load: Callable[[Path, _Read], Any], how: Callable[..., Iterator[str]]
    ) -> Iterator[str]:
        try:
            new = load(path, self._after)
        except AiLspError as error:
            # JSON's own checker says where, a base may be at fault, and a list may be mere data.
            was_object = "{" in (self._before(path) or "").partition("[")[0]
            if path.suffix == ".json" and not (was_object and isinstance(error, NoObjectError)):
                return
            raise BrokenSettingsError(str(error)) from error
        try:
            old = load(path, self._before)
        except AiLspError:
            # A mended file is compared with having none.
            old = load(path, lambda file: None)
        yield from how(old, new)

    def _governs_old_code(self, path: Path, suffixes: tuple[str, ...]) -> bool:
        """A project that arrives or leaves whole takes its settings with it."""
        if self._before(path) is not None and self._after(path) is not None:
            return True
        wanted = (*suffixes, ".js", ".jsx") if suffixes is _SCRIPTS else suffixes
        files = walk(path.parent, lambda file: file.suffix in wanted).files
        return any(None not in (self._old.get(file, ""), self._new.get(file, "")) for file in files)

    def _python_settings(self, path: Path, read: _Read) -> Table:
        for folder in self._folders_above(path):
            manifest, ty, pyright = (folder / name for name in python.SETTINGS_FILES)
            if all(read(file) is None for file in (manifest, ty, pyright)):
                continue
            tools = dict(table_at(python.parse_toml(read(manifest) or "", manifest), "tool"))
            if (text := read(ty)) is not None:
                tools["ty"] = python.parse_toml(text, ty)
            if (text := read(pyright)) is not None:
                tools["pyright"] = parse_settings(text, pyright)
            return tools
        return {}

    def _typescript_settings(self, path: Path, read: _Read) -> Table | None:
        if read(path) is not None:
            return _with_bases(path, read, ())
        if path.name not in tsconfig.NAMES:
            return None
        above = (folder / "tsconfig.json" for folder in self._folders_above(path))
        inherited = next((file for file in above if read(file) is not None), None)
        if inherited is None:
            return None
        # Its lists of files are about another folder.
        return {"compilerOptions": _with_bases(inherited, read, ())["compilerOptions"]}

    def _folders_above(self, path: Path) -> list[Path]:
        return [folder for folder in path.parents if folder.is_relative_to(self._root)]

    def _before(self, path: Path) -> str | None:
        return self._old[path] if path in self._old else saved(path)

    def _after(self, path: Path) -> str | None:
        return self._new[path] if path in self._new else saved(path)


def _with_bases(path: Path, read: _Read, chain: tuple[Path, ...]) -> Table:
    """`extends` is left with the bases that are packages."""
    own = parse_settings(read(path) or "", path)
    merged: Table = {}
    options: Table = {}
    packages = []
    for name in map(str, list_of(own.get("extends"))):
        file = Path(os.path.normpath(path.parent / (name.removesuffix(".json") + ".json")))
        if name.startswith(".") and file not in chain and read(file) is not None:
            base = _with_bases(file, read, (*chain, path))
            merged, options = merged | base, options | base["compilerOptions"]
            packages += base["extends"]
        else:
            packages.append(name)
    options |= table_at(own, "compilerOptions")
    return merged | own | {"compilerOptions": options, "extends": packages}


def _project_settings(path: Path, read: _Read) -> Settings:
    return with_project_file(Settings(), read(path) or "")
