"""The import that a suggestion lacks, and where it belongs."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from ai_lsp.domain.positions import Lines
from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.closing import margin_at
from ai_lsp.syntax.imports import Addition, ImportedName, Imports
from ai_lsp.syntax.tree import Tree, text_of

_HEAD_CHARACTERS = 20_000


@dataclass(frozen=True)
class MissingImport:
    """A `statement` that binds only `name`."""

    name: str
    statement: str


class _Statement(NamedTuple):
    """An import statement. `node` is the part of it that imports, and `first` its first name."""

    node: Node
    first: ImportedName
    line: int
    line_below: int
    has_comment_above: bool


def only_import(
    name: str, following: str, path: Path, language: str, index: WorkspaceIndex | None
) -> MissingImport | None:
    """The one import that can be meant by `name`, which the text `following` comes after."""
    known = set(index.imports_of(name, into=path) if index else ())
    if not known and (standard := syntax_for(language).imports.standard_import(name, following)):
        known = {standard}
    return MissingImport(name, known.pop()) if len(known) == 1 else None


def place_import(statement: str, above: str, language: str, path: Path) -> Addition:
    """What to add to the text `above` a suggestion's line, so that it has the import.

    The name joins an import from the same module if it can. Else the statement joins its group.
    """
    syntax = syntax_for(language)
    imports = syntax.imports
    start = imports.preamble_length(above)
    tree = syntax.parse(above[start : start + _HEAD_CHARACTERS])
    own_tree = syntax.parse(statement + "\n")
    assert tree and own_tree
    present, line = _leading_imports(tree, syntax)
    text = margin_at(tree.text, len(tree.text) - len(tree.text.lstrip())) + statement + "\n"
    for new in _leading_imports(own_tree, syntax)[0]:
        origin = imports.origin(new.first, path)
        for old in present:
            is_same_module = imports.origin(old.first, path) == origin
            if is_same_module and (addition := imports.join(tree, old.node, new.node)):
                return Addition(start + addition.offset, addition.text)
        line, text = _in_group(new, present, imports, path, text) or (line, text)
    return Addition(start + Lines(tree.text).start(line), text)


def _in_group(
    new: _Statement, present: list[_Statement], imports: Imports, path: Path, text: str
) -> tuple[int, str] | None:
    """The line and the text that keep the groups apart, and each in its order."""

    def order(statement: _Statement) -> tuple[int, str, str]:
        keyword = text_of(statement.node).split()[0]
        section = "" if keyword == "import" else keyword
        return imports.group(statement.first.module, path), section, statement.first.module.lower()

    # An import that binds no name is there for its effect, and its place says nothing.
    ordered = [(order(each), each) for each in present if each.first.name]
    if not ordered:
        return None
    ours = order(new)
    group = [(key, each) for key, each in ordered if key[0] == ours[0]]
    gap = "" if group else imports.between_groups
    if earlier := [each for key, each in group or ordered if key <= ours]:
        return earlier[-1].line_below, gap + text
    _, following = (group or ordered)[0]
    if following.has_comment_above:  # It may be about that import alone.
        return following.line_below, gap + text
    return following.line, text + gap


def _leading_imports(tree: Tree, syntax: Syntax) -> tuple[list[_Statement], int]:
    """The imports above all other code, and the line below them, else below the file's header."""
    lines, statements = tree.text.split("\n"), []
    line, has_code, comment_end = 0, False, None
    for node in tree.root.named_children:
        row, below = node.start_point.row, node.end_point.row + 1
        if node.type in ("comment", "hash_bang_line"):
            # A comment that touches the code below belongs to that code.
            is_apart = below < len(lines) and not lines[below].strip()
            is_directive = text_of(node).startswith(("#!", "# -*-", "// @ts-check", "///"))
            if not has_code and (is_apart or is_directive):
                line = below
            elif row >= line:
                comment_end = below
            continue
        parts = [node, *node.named_children]
        is_prologue = [part.type for part in parts] == ["expression_statement", "string"]
        imported = [(part, name) for part in parts for name in syntax.imports.read(part)]
        if below >= len(lines) or node.has_error or not (is_prologue or imported):
            break
        if imported:
            statements.append(_Statement(*imported[0], row, below, comment_end == row))
        line, has_code = below, True
    return statements, line
