"""How a language reads its imports, and writes them anew for another file."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ai_lsp.domain.semantics import Import
from ai_lsp.syntax.tree import Tree, text_of

MODULE = "\t"  # Stands for the module in a template; no statement that we write holds a tab.


class ImportedName(NamedTuple):
    """One name that an import binds. An import that binds none has one with an empty `name`."""

    module: str
    name: str = ""
    template: str = ""  # A statement that imports this name alone, if one can be written.
    origin: str = ""  # The same for all spellings of one module.
    anchor: str = ""  # Set for a module that is named by its place. The language gives it meaning.


class Addition(NamedTuple):
    """Text to insert at an offset."""

    offset: int
    text: str


@dataclass(frozen=True)
class Imports:
    """A language's imports. Subclass it where a module's name depends on the importing file."""

    # By node type.
    readers: Mapping[str, Callable[[Node], Iterable[ImportedName]]] = field(default_factory=dict)
    start: str = ""  # A pattern for a line on which an import is being written.
    separator: str = "/"  # Between a package and its modules.
    between_groups: str = ""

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

    def origin(self, imported: ImportedName, path: Path) -> str:
        """The same for all spellings of one module in the file at `path`."""
        return (self.resolve(imported, path) or imported).origin

    def preamble_length(self, text: str) -> int:
        """How much of the text's beginning is in another language, and must stay on top."""
        return 0

    def group(self, module: str, path: Path) -> int:
        """The rank of the group in which the file at `path` should import a module."""
        return 0

    def join(self, tree: Tree, old: Node, new: Node) -> Addition | None:
        """Adds the name of `new` to `old`, an import from the same module, if it can take it."""
        return None


def add_to_list(tree: Tree, items: Sequence[Node], item: str) -> Addition:
    """Adds to items that have commas between them, in their order and their layout."""
    following = next((each for each in items if text_of(each) > item), None)
    start, end = tree.span(following or items[-1])
    lead = tree.text[:start].rpartition("\n")[2]
    rest = tree.text[end:].partition("\n")[0]
    has_own_line = not lead.strip()
    gap = f"\n{lead}" if has_own_line else " "
    if following:
        return Addition(start, f"{item},{gap}")
    if has_own_line and re.fullmatch(r",\s*((#|//).*)?", rest):
        return Addition(end + len(rest), f"{gap}{item},")
    return Addition(end, f",{gap}{item}")


def by_module(names: Iterable[ImportedName]) -> list[Import]:
    """One statement's names, gathered under their modules."""
    return [
        Import(module, tuple(each.name for each in group if each.name))
        for module, group in groupby(names, lambda each: each.module)
    ]
