"""How a language reads its imports, and writes them anew for another file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ai_lsp.domain.semantics import Import

MODULE = "\t"  # Stands for the module in a template; no statement that we write holds a tab.


class ImportedName(NamedTuple):
    """One name that an import binds. An import that binds none has one with an empty `name`."""

    module: str
    name: str = ""
    template: str = ""  # A statement that imports this name alone, if one can be written.
    origin: str = ""  # The same for all spellings of one module.
    anchor: str = ""  # Set for a module that is named by its place. The language gives it meaning.


@dataclass(frozen=True)
class Imports:
    """A language's imports. Subclass it where a module's name depends on the importing file."""

    # By node type.
    readers: Mapping[str, Callable[[Node], Iterable[ImportedName]]] = field(default_factory=dict)
    start: str = ""  # A pattern for a line on which an import is being written.
    separator: str = "/"  # Between a package and its modules.

    def read(self, node: Node) -> list[ImportedName]:
        """What this very node imports: nothing, unless it is an import."""
        reader = self.readers.get(node.type)
        return [each for each in reader(node) if each.module] if reader else []

    def resolve(self, imported: ImportedName, path: Path) -> ImportedName | None:
        """An import of the file at `path`, in a form that holds for any file."""
        return imported._replace(origin=imported.module)

    def offer(self, name: str, header: str, path: Path) -> ImportedName | None:
        """The import of a top-level definition with this header, if other files may have it."""
        return None

    def module_from(self, imported: ImportedName, path: Path) -> str | None:
        """How the file at `path` names a resolved import's module. None if it is that module."""
        return imported.module

    def standard_import(self, name: str, following: str) -> str | None:
        """The import from the standard library that a name with this text after it must mean."""
        return None


def by_module(names: Iterable[ImportedName]) -> list[Import]:
    """One statement's names, gathered under their modules."""
    return [
        Import(module, tuple(each.name for each in group if each.name))
        for module, group in groupby(names, lambda each: each.module)
    ]
