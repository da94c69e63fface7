"""What an import statement brings in, with one reader for each form of it."""

import re
from collections.abc import Callable

from tree_sitter import Node

from ai_lsp.domain.semantics import Import
from ai_lsp.syntax.bindings import pattern_names
from ai_lsp.syntax.tree import field_text, text_of


def imports_of(node: Node, language: str) -> list[Import]:
    """The imports that this very node makes: none, unless it is an import."""
    reader = _READERS.get(language, {}).get(node.type)
    return [each for each in reader(node) if each.module] if reader else []


def _python_import(node: Node) -> list[Import]:
    return [
        Import(field_text(name, "name") or text_of(name), (_python_name(name),))
        for name in node.children_by_field_name("name")
    ]


def _python_from(node: Node) -> list[Import]:
    module = field_text(node, "module_name") or "__future__"
    return [Import(module, tuple(map(_python_name, node.children_by_field_name("name"))))]


def _python_name(name: Node) -> str:
    return field_text(name, "alias") or text_of(name).partition(".")[0]


def _script_import(node: Node) -> list[Import]:
    module, names = field_text(node, "source"), []
    for clause in node.named_children:
        module = module or field_text(clause, "source")
        for part in clause.named_children:
            if part.type == "named_imports":
                names += [
                    field_text(each, "alias") or field_text(each, "name")
                    for each in part.named_children
                ]
            else:
                names += map(text_of, pattern_names(part))
    return [Import(_unquoted(module), tuple(filter(None, names)))]


_REQUIRE = re.compile(r"""(?:require|await\s+import)\(\s*(["'])(.+?)\1\s*\)""")


def _script_require(node: Node) -> list[Import]:
    name = node.child_by_field_name("name")
    found = _REQUIRE.match(field_text(node, "value"))
    return [Import(found[2], tuple(map(text_of, pattern_names(name))))] if found and name else []


def _go_import(node: Node) -> list[Import]:
    module = _unquoted(field_text(node, "path"))
    name = field_text(node, "name") or re.sub(r"[./]v\d+$", "", module).rpartition("/")[2]
    return [Import(module, () if name in ("_", ".") else (name,))]


def _rust_use(node: Node) -> list[Import]:
    tree = " ".join(field_text(node, "argument").split())
    path, brace, group = tree.partition("{")
    if not brace:
        path, _, group = tree.rpartition("::")
    module = path.removesuffix("::") or group.partition(" ")[0]
    leaves = re.findall(r"(\w+)\s*(?:[,}]|$)", group)
    last = module.rpartition("::")[2]
    return [Import(module, tuple(last if leaf == "self" else leaf for leaf in leaves))]


def _java_import(node: Node) -> list[Import]:
    path = ".".join(text_of(part) for part in node.named_children if not part.is_extra)
    module, _, name = path.rpartition(".")
    return [Import(module, () if name == "*" else (name,))]


def _c_include(node: Node) -> list[Import]:
    return [Import(_unquoted(field_text(node, "path")))]


def _unquoted(literal: str) -> str:
    return literal.strip("\"'`<>")


_Readers = dict[str, Callable[[Node], list[Import]]]
_SCRIPT: _Readers = {"import_statement": _script_import, "variable_declarator": _script_require}
_READERS: dict[str, _Readers] = {
    "python": {
        "import_statement": _python_import,
        "import_from_statement": _python_from,
        "future_import_statement": _python_from,
    },
    "typescript": _SCRIPT,
    "typescriptreact": _SCRIPT,
    "javascript": _SCRIPT,
    "javascriptreact": _SCRIPT,
    "go": {"import_spec": _go_import},
    "rust": {"use_declaration": _rust_use},
    "java": {"import_declaration": _java_import},
    "c": {"preproc_include": _c_include},
    "cpp": {"preproc_include": _c_include},
}
