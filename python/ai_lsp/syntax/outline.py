"""The scopes around a cursor, and the names and imports that the code before it brings in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from tree_sitter import Node

from ai_lsp.domain.semantics import Import, Scope, ScopeKind
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.cursor_tree import CursorTree
from ai_lsp.syntax.imports import by_module
from ai_lsp.syntax.tree import field_text, text_of

_LONGEST_SECTION = 200_000


@dataclass(frozen=True)
class Outline:
    """Names and imports, in the order of the text."""

    names: tuple[str, ...] = ()
    imports: tuple[Import, ...] = ()


@lru_cache(maxsize=512)
def outline_of_section(section: str, syntax: Syntax) -> Outline:
    """What a run of whole top-level statements leaves for the code after it."""
    tree = syntax.parse(section[:_LONGEST_SECTION])
    return _outline(list(_bound_after(tree.root.named_children, syntax))) if tree else Outline()


def outline_at_cursor(tree: CursorTree, syntax: Syntax) -> Outline:
    """What the cursor's own section has brought into scope at the cursor."""
    found: list[str | Import] = []
    kinds = [syntax.nodes.scope_kind(node) for node in tree.path]
    innermost = max((depth for depth, kind in enumerate(kinds) if kind), default=0)
    for depth, node in enumerate(tree.path):
        if node.type not in syntax.nodes.binds_when_finished or depth < innermost:
            bound = syntax.nodes.names_bound_by(node, from_inside=True)
            found += (text_of(name) for name in bound if name.end_byte < tree.cursor)
        is_outer_class_body = 1 < depth < innermost and kinds[depth - 1] is ScopeKind.CLASS
        if syntax.methods_see_class_names or not is_outer_class_body:
            earlier = [child for child in node.named_children if child.end_byte < tree.cursor]
            found += _bound_after(earlier, syntax)
    return _outline(found)


def scopes_at_cursor(tree: CursorTree, syntax: Syntax) -> Iterator[Scope]:
    """The scopes around the cursor, the outermost first."""
    nodes = syntax.nodes
    for parent, node in pairwise(tree.path):
        if not (kind := nodes.scope_kind(node)):
            continue
        name, first = syntax.scope_name(node), node
        if parent.type in nodes.naming:
            name, first = name or field_text(parent, nodes.naming[parent.type]), parent
        elif parent.type in nodes.wrappers:
            first = parent
        else:
            while (previous := first.prev_named_sibling) and previous.type in nodes.decorators:
                first = previous
        yield Scope(kind, name, tree.line_start(first))


def _bound_after(finished: list[Node], syntax: Syntax) -> Iterator[str | Import]:
    """The names and imports that these nodes leave for the code after them."""
    pending = finished[::-1]
    while pending:
        node = pending.pop()
        for each in by_module(syntax.imports.read(node)):
            yield each
            yield from each.names
        yield from map(text_of, syntax.nodes.names_bound_by(node, from_inside=False))
        if node.is_error or node.type in syntax.nodes.transparent:
            pending += reversed(node.named_children)


def _outline(found: list[str | Import]) -> Outline:
    return Outline(
        tuple(each for each in found if isinstance(each, str) and each not in ("", "_")),
        tuple(each for each in found if isinstance(each, Import)),
    )
