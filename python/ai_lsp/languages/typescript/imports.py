"""The imports of scripts. A relative module is kept as a whole path, with a dot as its anchor."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tree_sitter import Node

from ai_lsp.languages.typescript.nodes import NODES
from ai_lsp.syntax.imports import MODULE, Addition, ImportedName, Imports, add_to_list
from ai_lsp.syntax.tree import Tree, field_text, one_line_of, text_of

_FILE_ENDING = re.compile(r"(/index)?(\.d)?(\.[cm]?[jt]sx?)?$")
_OMITTED_EXTENSION = re.compile(r"\.d\.ts$|\.[jt]sx?$")
_REQUIRE = re.compile(r"""(require|await\s+import)\(\s*(["'])(.+?)\2\s*\)""")
_EXPORTED_TYPE = re.compile(r"export\s+(default\s+|declare\s+)?(type|interface)\b")
_NODE, _PACKAGE, _ALIAS, _RELATIVE = range(4)


class ScriptImports(Imports):
    def resolve(self, imported: ImportedName, path: Path) -> ImportedName | None:
        if not imported.module.startswith("."):
            return imported._replace(origin=imported.module.removeprefix("node:"))
        module = posixpath.normpath(f"{path.parent.as_posix()}/{imported.module}")
        return imported._replace(module=module, origin=_FILE_ENDING.sub("", module), anchor=".")

    def offer(self, name: str, header: str, path: Path) -> ImportedName | None:
        if not (keywords := re.match(r"export\s+(default\s)?", header)):
            return None
        keyword = "import type" if _EXPORTED_TYPE.match(header) else "import"
        clause = name if keywords[1] else f"{{ {name} }}"
        module = _OMITTED_EXTENSION.sub("", path.as_posix())
        module = re.sub(r"(?:\.d)?\.([cm])ts$", r".\1js", module).removesuffix("/index")
        template = f'{keyword} {clause} from "{MODULE}";'
        return ImportedName(module, name, template, _FILE_ENDING.sub("", module), anchor=".")

    def module_from(self, imported: ImportedName, path: Path) -> str | None:
        if not imported.anchor:
            return imported.module
        if imported.origin == _FILE_ENDING.sub("", path.as_posix()):
            return None
        relative = posixpath.relpath(imported.module, path.parent.as_posix())
        return relative if relative.split("/")[0] in (".", "..") else f"./{relative}"

    def group(self, module: str, path: Path) -> int:
        if module.startswith("."):
            return _RELATIVE
        if module.startswith(("@/", "~", "#", "$")):
            return _ALIAS
        return _NODE if module.startswith("node:") else _PACKAGE

    def join(self, tree: Tree, old: Node, new: Node) -> Addition | None:
        added = _in_braces(new)
        if not added or old.type != new.type or _is_type_only(old) != _is_type_only(new):
            return None
        if not all(each.template for each in self.read(old)):
            return None  # As in `const { a } = require("m").part`.
        if items := _in_braces(old):
            has_rest = items[-1].type == "rest_pattern"
            return None if has_rest else add_to_list(tree, items, text_of(added[0]))
        has_only_default = [part.type for part in _parts(old)] == ["identifier"]
        if old.type == "import_statement" and has_only_default and not _is_type_only(old):
            return Addition(tree.span(_parts(old)[0])[1], f", {{ {text_of(added[0])} }}")
        return None


def _parts(node: Node) -> list[Node]:
    """What an import binds: a default, a namespace or names in braces."""
    if node.type == "variable_declarator":
        return node.children_by_field_name("name")
    clauses = (child for child in node.named_children if child.type.endswith("_clause"))
    return [part for clause in clauses for part in clause.named_children]


def _in_braces(node: Node) -> list[Node]:
    lists = (part for part in _parts(node) if part.type in ("named_imports", "object_pattern"))
    return [item for part in lists for item in part.named_children if item.type != "comment"]


def _is_type_only(node: Node) -> bool:
    return any(child.type == "type" for child in node.children)


def _read_import(node: Node) -> list[ImportedName]:
    clauses = _clauses(_parts(node))
    if not (literal := field_text(node, "source")):  # As in `import fs = require("fs")`.
        module = "".join(field_text(child, "source") for child in node.named_children)[1:-1]
        return [ImportedName(module, name) for name, _ in clauses]
    quote, module = literal[0], literal.strip("\"'")
    keyword = "import type" if _is_type_only(node) else "import"
    source = f"{quote}{MODULE}{quote}" + (";" if text_of(node).endswith(";") else "")
    names = [
        ImportedName(module, name, f"{keyword} {each} from {source}") for name, each in clauses
    ]
    return names or [ImportedName(module)]


def _read_require(node: Node) -> list[ImportedName]:
    target, value = node.child_by_field_name("name"), field_text(node, "value")
    if not target or not (call := _REQUIRE.match(value)):
        return []
    function, quote, module = call.groups()
    is_plain = function == "require" and call[0] == value and target.type != "array_pattern"
    source = f"require({quote}{MODULE}{quote})"
    return [
        ImportedName(module, name, f"const {clause} = {source};" if is_plain else "")
        for name, clause in _clauses([target])
    ] or [ImportedName(module)]


def _clauses(parts: Iterable[Node]) -> Iterator[tuple[str, str]]:
    """Each name that these parts of an import bind, and the clause that binds it alone."""
    for part in parts:
        in_braces = part.type in ("named_imports", "object_pattern")
        for item in part.named_children if in_braces else [part]:
            clause = f"{{ {one_line_of(item)} }}" if in_braces else one_line_of(item)
            if item.type == "import_specifier":
                yield field_text(item, "alias") or field_text(item, "name"), clause
            else:
                yield from ((text_of(name), clause) for name in NODES.names_in(item))


IMPORTS = ScriptImports(
    {"import_statement": _read_import, "variable_declarator": _read_require},
    start=r"""import[\s{*"']|export\s+(type\s+)?[{*]|\}\s*from\s|.*\brequire\([^)]*$""",
)
