"""Tells other people's npm packages from names that may lead into the workspace."""

import re
from pathlib import Path

from ai_lsp.gate.reach.links import Module

_NODE = re.compile(r"node:.*|assert|child_process|crypto|fs|https?|os|path|stream|url|zlib")


class ExternalPackages:
    def __init__(self) -> None:
        self._known: dict[tuple[Path, str], bool] = {}

    def has(self, module: Module, folder: Path) -> bool:
        return self._has("/".join(module[: 2 if module[0].startswith("@") else 1]), folder)

    def _has(self, package: str, folder: Path) -> bool:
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
        return (is_declared and not any(map(Path.exists, above))) or self._has(
            package, folder.parent
        )


def _says(file: Path, pattern: str) -> bool:
    try:
        return bool(re.search(pattern, file.read_text("utf-8", "replace")))
    except OSError:
        return False
