"""Python's imports. An anchor is the folder that holds a relative import's top package."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from ai_lsp.syntax.imports import MODULE, Addition, ImportedName, Imports, add_to_list
from ai_lsp.syntax.tree import Tree, field_text, one_line_of, text_of

# Their names are far more often a variable that is missing.
_UNLIKELY_MODULES = frozenset(
    {"array", "cmd", "code", "email", "html", "numbers", "parser", "profile", "queue", "resource"}
    | {"select", "site", "stat", "string", "test", "this", "token", "trace", "antigravity"}
)
# A cell magic must be its cell's first line, and `%pip` may install what is imported.
_LEADING_MAGICS = re.compile(r"(?:\s*[%!].*\n)*")
_FUTURE, _STANDARD, _THIRD_PARTY, _FIRST_PARTY, _RELATIVE = range(5)


class _PythonImports(Imports):
    def resolve(self, imported: ImportedName, path: Path) -> ImportedName | None:
        rest = imported.module.lstrip(".")
        dots = len(imported.module) - len(rest)
        if not dots:
            return imported
        if dots > len(path.parents):
            return None
        folder = path.parents[dots - 1]
        top, packages = _packages(folder)
        if not packages:  # A package without __init__.py.
            top, packages = folder.parent, [folder.name]
        module = ".".join(filter(None, [*packages, rest]))
        return imported._replace(module=module, origin=module, anchor=str(top))

    def offer(self, name: str, header: str, path: Path) -> ImportedName | None:
        parts = _module_parts(path)
        if name.startswith("_") or not all(map(str.isidentifier, parts)):
            return None
        module = ".".join(parts)
        return ImportedName(module, name, f"from {MODULE} import {name}", origin=module)

    def module_from(self, imported: ImportedName, path: Path) -> str | None:
        parts = imported.module.split(".")
        if parts == _module_parts(path):
            return None
        if not imported.anchor or not path.is_relative_to(Path(imported.anchor, parts[0])):
            return imported.module
        here = list(path.parent.relative_to(imported.anchor).parts)
        shared = max(size for size in range(len(here) + 1) if here[:size] == parts[:size])
        return "." * (len(here) - shared + 1) + ".".join(parts[shared:])

    def standard_import(self, name: str, following: str) -> str | None:
        is_module = name in sys.stdlib_module_names and name not in _UNLIKELY_MODULES
        return f"import {name}" if is_module and following.startswith(".") else None

    def preamble_length(self, text: str) -> int:
        magics = _LEADING_MAGICS.match(text)
        return magics.end() if magics else 0

    def group(self, module: str, path: Path) -> int:
        top = module.partition(".")[0]
        if not top:
            return _RELATIVE
        if top in sys.stdlib_module_names:
            return _FUTURE if top == "__future__" else _STANDARD
        sources = (f"{top}/__init__.py", f"{top}.py", f"src/{top}")
        is_ours = any((folder / each).exists() for folder in path.parents for each in sources)
        return _FIRST_PARTY if is_ours else _THIRD_PARTY

    def join(self, tree: Tree, old: Node, new: Node) -> Addition | None:
        names = old.children_by_field_name("name")
        if old.type != "import_from_statement" or not names:
            return None
        return add_to_list(tree, names, field_text(new, "name"))


def _packages(folder: Path) -> tuple[Path, list[str]]:
    """The folder that holds the top package, and the packages from there down to this one."""
    packages: list[str] = []
    while folder.name and (folder / "__init__.py").exists():
        packages.insert(0, folder.name)
        folder = folder.parent
    return folder, packages


def _module_parts(path: Path) -> list[str]:
    _, packages = _packages(path.parent)
    return packages if path.stem == "__init__" else [*packages, path.stem]


def _read_import(node: Node) -> Iterator[ImportedName]:
    for clause in node.children_by_field_name("name"):
        module = field_text(clause, "name") or text_of(clause)
        template = f"import {one_line_of(clause)}"
        yield ImportedName(module, _bound_name(clause), template, origin=f"import {module}")


def _read_from(node: Node) -> list[ImportedName]:
    module = field_text(node, "module_name") or "__future__"
    return [
        ImportedName(module, _bound_name(each), f"from {MODULE} import {one_line_of(each)}", module)
        for each in node.children_by_field_name("name")
    ] or [ImportedName(module)]


def _bound_name(clause: Node) -> str:
    return field_text(clause, "alias") or text_of(clause).partition(".")[0]


IMPORTS = _PythonImports(
    {
        "import_statement": _read_import,
        "import_from_statement": _read_from,
        "future_import_statement": _read_from,
    },
    start=r"(import|from)\s",
    separator=".",
    between_groups="\n",
)
