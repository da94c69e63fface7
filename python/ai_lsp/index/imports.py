"""Imports of one name each, kept so that they can be written anew for any other file."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ai_lsp.index.results import ImportStatement
from ai_lsp.syntax.imports import imports_of
from ai_lsp.syntax.tree import field_text, text_of

_MODULE = "\t"  # Stands for the module in a template; no statement that we write holds a tab.
_SCRIPT_ENDING = re.compile(r"(/index)?(\.d)?(\.[cm]?[jt]sx?)?$")
_DECLARED = re.compile(r"\.d\.ts$|\.[jt]sx?$")


class Binding(NamedTuple):
    """An import that binds `name`. Those with the same `origin` bring the same thing.

    `anchor` is set for a module named by its place: for Python, to the folder that holds its top
    package, and for scripts, where `module` is a whole path, to a dot.
    """

    name: str
    origin: str
    template: str
    module: str
    anchor: str = ""


def bindings_of(node: Node, language: str, path: Path) -> Iterator[Binding]:
    if language == "python":
        yield from _python(node, path)
    elif "script" in language:
        yield from _script(node, path)
    else:
        for each in imports_of(node, language):
            text = " ".join(text_of(node).split())
            text = f"import {text}" if language == "go" else text
            for name in each.names:
                alone = text if len(each.names) == 1 else f"use {each.module}::{name};"
                if len(each.names) == 1 or re.search(rf"[{{,] ?{name} ?[,}}]", text):
                    yield Binding(name, each.module, alone, "")


def offer(name: str, export: str, is_type: bool, language: str, path: Path) -> Binding | None:
    """The import that would bring a top-level definition, if other files may have it."""
    if language == "python":
        _, parts = _package(path.parent)
        parts += [] if path.stem == "__init__" else [path.stem]
        if name.startswith("_") or not all(map(str.isidentifier, parts)):
            return None
        return Binding(name, ".".join(parts), f"from {_MODULE} import {name}", ".".join(parts))
    if "script" not in language or not export:
        return None
    clause = name if export == "default" else f"{{ {name} }}"
    module = _DECLARED.sub("", path.as_posix())
    module = re.sub(r"(?:\.d)?\.([cm])ts$", r".\1js", module).removesuffix("/index")
    template = f'import {"type " * is_type}{clause} from "{_MODULE}";'
    return Binding(name, _SCRIPT_ENDING.sub("", module), template, module, ".")


def statements(used: Iterable[tuple[Binding, int]], into: Path | None) -> list[ImportStatement]:
    """One statement for each origin, in its commonest spelling, the commonest first."""
    spellings = defaultdict[str, Counter[str]](Counter)
    for binding, count in used:
        if not (into and _is_itself(binding, into)):
            text = binding.template.replace(_MODULE, _module_from(binding, into))
            spellings[binding.origin][text] += count
    found = [
        # Where some import a class for its type alone, the plain import serves every use.
        ImportStatement(
            max(texts, key=lambda t: ("type" not in t.split(), texts[t])), texts.total()
        )
        for texts in spellings.values()
    ]
    return sorted(found, key=lambda each: -each.count)


def _is_itself(binding: Binding, into: Path) -> bool:
    if binding.anchor == ".":
        return binding.origin == _SCRIPT_ENDING.sub("", into.as_posix())
    if into.suffix not in (".py", ".pyi"):
        return False
    parts = _package(into.parent)[1] + ([] if into.stem == "__init__" else [into.stem])
    return binding.module == ".".join(parts)


def _module_from(binding: Binding, into: Path | None) -> str:
    if not binding.anchor or into is None:
        return binding.module
    if binding.anchor == ".":
        relative = posixpath.relpath(binding.module, into.parent.as_posix())
        return relative if relative.split("/")[0] in (".", "..") else f"./{relative}"
    parts = binding.module.split(".")
    if not into.is_relative_to(Path(binding.anchor, parts[0])):
        return binding.module
    here = list(into.parent.relative_to(binding.anchor).parts)
    shared = max(size for size in range(len(here) + 1) if here[:size] == parts[:size])
    return "." * (len(here) - shared + 1) + ".".join(parts[shared:])


def _python(node: Node, path: Path) -> Iterator[Binding]:
    module, anchor = field_text(node, "module_name") or "__future__", ""
    if dots := len(module) - len(module.lstrip(".")):
        if dots > len(path.parents):
            return
        folder = path.parents[dots - 1]
        top, parts = _package(folder)
        if not parts:  # A package without __init__.py.
            top, parts = folder.parent, [folder.name]
        module, anchor = ".".join(filter(None, [*parts, module[dots:]])), str(top)
    for each in node.children_by_field_name("name"):
        clause = " ".join(text_of(each).split())
        name = field_text(each, "alias") or clause.partition(".")[0]
        if node.type == "import_statement":
            imported = clause.partition(" ")[0]
            yield Binding(name, f"import {imported}", f"import {clause}", imported)
        else:
            yield Binding(name, module, f"from {_MODULE} import {clause}", module, anchor)


def _package(folder: Path) -> tuple[Path, list[str]]:
    """The folder that holds the top package, and the packages from there down to this one."""
    parts: list[str] = []
    while folder.name and (folder / "__init__.py").exists():
        parts.insert(0, folder.name)
        folder = folder.parent
    return folder, parts


def _script(node: Node, path: Path) -> Iterator[Binding]:
    literal = field_text(node, "source")
    if required := re.fullmatch(r"""require\((["'].+["'])\)""", field_text(node, "value")):
        literal = required[1]
    if not literal:
        return
    module, anchor, quoted = literal[1:-1], "", f"{literal[0]}{_MODULE}{literal[0]}"
    origin = module.removeprefix("node:")
    if module.startswith("."):
        module, anchor = posixpath.normpath(f"{path.parent.as_posix()}/{module}"), "."
        origin = _SCRIPT_ENDING.sub("", module)
    if required:
        for name, clause in _clauses([node.named_children[0]]):
            yield Binding(name, origin, f"const {clause} = require({quoted});", module, anchor)
        return
    text = text_of(node)
    keyword = "import type" if any(child.type == "type" for child in node.children) else "import"
    parts = [part for each in node.named_children for part in each.named_children]
    for name, clause in _clauses(parts):
        template = f"{keyword} {clause} from {quoted}{';' * text.endswith(';')}"
        yield Binding(name, origin, template, module, anchor)


def _clauses(parts: list[Node]) -> Iterator[tuple[str, str]]:
    for part in parts:
        if part.type in ("identifier", "namespace_import"):
            words = text_of(part).split()
            yield from ((word, " ".join(words)) for word in words[-1:])
        elif part.type in ("named_imports", "object_pattern"):
            for each in part.named_children:
                if not each.is_extra and (words := text_of(each).split()):
                    yield words[-1], f"{{ {' '.join(words)} }}"
