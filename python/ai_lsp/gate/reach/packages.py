"""Where a script's import of a bare name may lead: into the workspace, or to an npm package."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from ai_lsp.gate.reach.links import Module, module_of

MANIFEST = re.compile(r"package\.json|[jt]sconfig.*\.json")

_NODE = re.compile(r"node:.*|assert|child_process|crypto|fs|https?|os|path|stream|url|zlib")
_NAME = re.compile(r'"name"\s*:\s*"([^"]+)"')


class Packages:
    """It holds for as long as the workspace's `manifests` have these texts."""

    def __init__(self, manifests: Mapping[Path, str]) -> None:
        self.manifests = manifests
        self._known: dict[tuple[Path, str], bool] = {}
        self._homes = defaultdict[str, list[tuple[str, ...]]](list)
        for path, text in manifests.items():
            for name in _NAME.findall(text) if path.name == "package.json" else ():
                self._homes[name].append(path.parent.parts)

    def is_external(self, module: Module, folder: Path) -> bool:
        package = package_of(module)
        return package not in self._homes and self._is_foreign(package, folder)

    def rules_out(self, module: Module, path: Path) -> bool:
        """Whether the name is that of another package of the workspace than the file's."""
        homes = self._homes.get(package_of(module))
        if not homes or any(path.parts[: len(home)] == home for home in homes):
            return False
        return module[0] not in module_of(path)  # A `baseUrl` lets a folder go by the same name.

    def _is_foreign(self, package: str, folder: Path) -> bool:
        if (folder, package) not in self._known:
            self._known[folder, package] = bool(package) and self._look(package, folder)
        return self._known[folder, package]

    def _look(self, package: str, folder: Path) -> bool:
        name = re.escape(package)
        if any(_says(file, rf'"{name}(/\*)?"\s*:\s*\[') for file in folder.glob("?sconfig*.json")):
            return False  # A path alias comes first.
        if (installed := folder / "node_modules" / package).exists():
            return "node_modules" in installed.resolve().parts
        if folder == folder.parent:
            return bool(_NODE.fullmatch(package))
        # What is declared and not installed leads nowhere, unless it is found further up.
        is_declared = _says(folder / "package.json", rf'"{name}"\s*:\s*"[~^>=]*\d')
        above = (parent / "node_modules" / package for parent in folder.parents)
        return (is_declared and not any(map(Path.exists, above))) or self._is_foreign(
            package, folder.parent
        )


def package_of(module: Module) -> str:
    is_scoped = module[0].startswith("@") and module[0] != "@"
    return "/".join(module[: 1 + is_scoped])


def _says(file: Path, pattern: str) -> bool:
    try:
        return bool(re.search(pattern, file.read_text("utf-8", "replace")))
    except OSError:
        return False
