"""Go's modules and packages, as far as go.mod and the import lines tell."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from ai_lsp.lsp.project_files import ProjectFiles

_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_REQUIRED = re.compile(r'^(?:require)?[ \t]*"?([^\s"]+)"?[ \t]+(v\d\S*)', re.MULTILINE)
# Any string that could be an import. One too many only has a package checked for nothing.
_IMPORTED = re.compile(r'["`]([\w./~+-]+)["`]')


def module_root(path: Path, files: ProjectFiles) -> Path:
    return files.nearest(path, lambda folder: files.has(folder, "go.mod"))


def workspace_root(root: Path, files: ProjectFiles) -> Path:
    """The folder of the go.work above a module, or else the module's own."""
    above = files.nearest(root / "go.mod", lambda folder: files.has(folder, "go.work"))
    return above if files.has(above, "go.work") else root


def module_name(root: Path, files: ProjectFiles) -> str:
    found = _MODULE.search(files.text(root / "go.mod"))
    return found[1] if found else ""


def not_downloaded(package: str, root: Path, files: ProjectFiles) -> str:
    """The module that go.mod requires for a package, if it is not on this machine."""
    manifest = files.text(root / "go.mod")
    for module, version in _REQUIRED.findall(manifest):
        if f"{package}/".startswith(f"{module}/"):
            escaped = re.sub(r"[A-Z]", lambda letter: f"!{letter[0].lower()}", module)
            places = (_module_cache() / f"{escaped}@{version}", root / "vendor" / module)
            is_local = re.search(rf"{re.escape(module)}( v\S+)? *=> *\.", manifest)
            if not is_local and not any(map(Path.exists, places)):
                return str(module)
    return ""


def import_path(folder: Path, files: ProjectFiles) -> str:
    root = module_root(folder / "go.mod", files)
    return "/".join([files.once(module_name, root), *folder.relative_to(root).parts])


def imports(text: str) -> set[str]:
    return set(_IMPORTED.findall(text))


def is_built(path: Path, root: Path) -> bool:
    """Whether `go build ./...` looks at a file of the module at `root`."""
    parts = path.relative_to(root).parts
    return not any(part in ("vendor", "testdata") or part.startswith(("_", ".")) for part in parts)


def with_importers(
    folders: set[Path], sources: Iterable[Path], read: Callable[[Path], str], files: ProjectFiles
) -> set[Path]:
    """These packages, and those that import them, directly or not."""
    importers = defaultdict[str, set[Path]](set)
    for path in sources:
        for name in imports(read(path)):
            importers[name].add(path.parent)
    reached, latest = set[Path](), folders
    while latest:
        reached |= latest
        latest = {each for it in latest for each in importers[import_path(it, files)]} - reached
    return reached


def _module_cache() -> Path:
    go_path = os.environ.get("GOPATH", "").partition(os.pathsep)[0] or Path.home() / "go"
    return Path(os.environ.get("GOMODCACHE") or Path(go_path, "pkg/mod"))
