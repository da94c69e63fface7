"""Lends the original's node_modules, package by package, so that workspace links can differ."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ai_lsp.task.copy.mirror import Mirror

_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


def lend_node_modules(mirror: Mirror, files: Iterable[str]) -> None:
    manifests = (PurePosixPath(name) for name in files if name.endswith("package.json"))
    for project in {folder for manifest in manifests for folder in manifest.parents}:
        modules = mirror.original / project / "node_modules"
        store = Path(os.path.realpath(modules))
        # What is borrowed becomes readable, so a repository's link must not choose any folder.
        if not store.is_dir() or store.name != "node_modules":
            continue
        mirror.borrowed.add(store)
        is_committed = mirror.has(modules) and not modules.is_symlink()
        for entry in _entries(modules):
            target = Path(os.path.realpath(entry))
            is_installed = target.is_relative_to(store) or "node_modules" in target.parts
            if not is_installed and target.is_relative_to(mirror.original):
                target = mirror.counterpart(target)
            elif (target / "package.json").is_file() and not is_committed:  # After `npm link`.
                mirror.borrowed.add(target)
            mirror.lend(entry.relative_to(mirror.original).as_posix(), target)


def _entries(modules: Path) -> Iterator[Path]:
    for entry in modules.iterdir():
        if entry.is_dir() and (entry.name == ".bin" or entry.name.startswith("@")):
            yield from entry.iterdir()
        elif entry.name not in _CACHES:
            yield entry
