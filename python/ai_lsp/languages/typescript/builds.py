"""A package's built declarations are stale until its next build, so they lead to its sources."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.system.files import saved
from ai_lsp.system.walk import walk

_DECLARATION = re.compile(r"\.d\.[cm]?ts$")
# The first folder of a path in a package.json, or of a tsconfig's output.
_OUTPUT = re.compile(
    r'"(?:\./)?([\w-]+)/[^"]*\.(?:d\.)?[cm]?[jt]s"|"(?:out|declaration)Dir": *"(?:\./)?([\w-]+)'
)
_DEFAULT_EXPORT = re.compile(r"\bexport default\b|\bas default\b")
_SOURCES = {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}


def redirections(changes: Sequence[FileChange], root: Path) -> Iterator[FileChange]:
    """For each changed package below the root, its declarations as re-exports of their sources."""
    changed = {change.path for change in changes}
    packages = {_package_of(path, root) for path in changed if path.suffix in _SOURCES}
    for package in filter(None, packages):
        for built, source in _built_declarations(package):
            if built not in changed and "export =" not in (old := saved(built) or ""):
                has_default = _DEFAULT_EXPORT.search(old or saved(source) or "")
                text = _re_export(source, built, bool(has_default))
                yield FileChange(built, text, text)


def _built_declarations(package: Path) -> Iterator[tuple[Path, Path]]:
    """Each with its source. A bundle has the package's name, and comes from its index."""
    manifest, config = (saved(package / name) or "" for name in ("package.json", "tsconfig.json"))
    for output in {"".join(found) for found in _OUTPUT.findall(manifest + config)} - {"src"}:
        files = walk(package / output, lambda path: bool(_DECLARATION.search(path.name))).files
        files = files or _awaited(manifest, package, output)
        is_bundle = len({_DECLARATION.sub("", path.name) for path in files}) == 1
        for built in files:
            names = [built.relative_to(package / output), *([Path("index")] if is_bundle else [])]
            sources = (_source_of(name, package, output) for name in names)
            if source := next(filter(None, sources), None):
                yield built, source


def is_unbuilt(package: Path, changed: Collection[Path]) -> bool:
    """Whether its package.json names files in a folder that is yet to be made."""
    return _names_absent_folder(saved(package / "package.json") or "", package, changed)


def exports_unbuilt(
    package: Path, manifest: Mapping[str, object], module: str, changed: Collection[Path]
) -> bool:
    """Whether the package exports this module from a folder that is yet to be made."""
    exports = manifest.get("exports")
    if not isinstance(exports, dict) or not all(key.startswith(".") for key in exports):
        exports = {".": exports}
    return any(
        fnmatchcase(module, f"{manifest.get('name')}{subpath[1:]}")
        and _names_absent_folder(json.dumps(target), package, changed)
        for subpath, target in exports.items()
    )


def _names_absent_folder(manifest: str, package: Path, changed: Collection[Path]) -> bool:
    """A folder that the change has emptied held sources, and no build will bring it back."""
    folders = ((package / "".join(found)).resolve() for found in _OUTPUT.findall(manifest))
    absent = {folder for folder in folders if not folder.exists()}
    return bool(absent and absent.difference(*(path.resolve().parents for path in changed)))


def _awaited(manifest: str, package: Path, output: str) -> list[Path]:
    """The declarations that the package's first build will write."""
    found = re.findall(rf'"(?:\./)?({output}/[^"*]*?)(?:\.d)?\.([cm]?)[jt]s"', manifest)
    awaited = {package / f"{stem}.d.{kind}ts" for stem, kind in found}
    return [] if (package / output).exists() else sorted(awaited)


def _package_of(path: Path, root: Path) -> Path | None:
    inner = (folder for folder in path.parents if root in folder.parents)
    return next((folder for folder in inner if (folder / "package.json").is_file()), None)


def _source_of(built: Path, package: Path, output: str) -> Path | None:
    """`built` may lie one folder deeper than its source, as in `dist/esm`."""
    parts = Path(_DECLARATION.sub("", str(built))).parts
    names = ("/".join(rest) for rest in (parts, parts[1:]) if rest)
    found = (
        package / top / f"{name}{end}" for name in names for top in ("src", "") for end in _SOURCES
    )
    return next((it for it in found if it.is_file() and package / output not in it.parents), None)


def _re_export(source: Path, built: Path, has_default: bool) -> str:
    target = Path(os.path.relpath(source.with_suffix(_SOURCES[source.suffix]), built.parent))
    exports = ("*", "{ default }") if has_default else ("*",)
    return "".join(f'export {each} from "{target.as_posix()}";\n' for each in exports)
