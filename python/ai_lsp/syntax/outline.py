"""The names and imports that code has brought into scope, in the order of the text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from ai_lsp.domain.semantics import Import, ScopeKind
from ai_lsp.syntax.base import Syntax
from ai_lsp.syntax.bindings import names_bound_by, shares_names
from ai_lsp.syntax.cursor_tree import CursorTree
from ai_lsp.syntax.imports import imports_of
from ai_lsp.syntax.scopes import scope_kind
from ai_lsp.syntax.tree import text_of

_LONGEST_SECTION = 200_000
# In `total = 1 + ...`, the name is not bound until the value is whole.
_BINDS_WHEN_FINISHED = frozenset(
    {"assignment", "variable_declarator", "short_var_declaration", "let_declaration"}
)


@dataclass(frozen=True)
class Outline:
    names: tuple[str, ...] = ()
    imports: tuple[Import, ...] = ()


@lru_cache(maxsize=512)
def outline_of_section(section: str, syntax: Syntax) -> Outline:
    """What a run of whole top-level statements leaves for the code after it."""
    tree = syntax.parse(section[:_LONGEST_SECTION])
    return _outline(list(_shared(tree.root.named_children, syntax))) if tree else Outline()


def outline_at_cursor(tree: CursorTree, syntax: Syntax) -> Outline:
    found: list[str | Import] = []
    path = tree.path
    innermost = max((depth for depth, node in enumerate(path) if scope_kind(node)), default=0)
    for depth, node in enumerate(path):
        if node.type not in _BINDS_WHEN_FINISHED or depth < innermost:
            bound = names_bound_by(node, from_inside=True)
            found += (text_of(name) for name in bound if name.end_byte < tree.cursor)
        # A method reaches its class's names only through `self`.
        is_class_body = depth > 1 and scope_kind(path[depth - 1]) is ScopeKind.CLASS
        if not (syntax.id == "python" and is_class_body and depth < innermost):
            earlier = [child for child in node.named_children if child.end_byte < tree.cursor]
            found += _shared(earlier, syntax)
    return _outline(found)


def _shared(nodes: list[Node], syntax: Syntax) -> Iterator[str | Import]:
    """What these finished nodes leave for the code after them."""
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        for each in imports_of(node, syntax.id):
            yield each
            yield from each.names
        yield from map(text_of, names_bound_by(node, from_inside=False))
        if shares_names(node, syntax.id):
            pending += reversed(node.named_children)


def _outline(found: list[str | Import]) -> Outline:
    return Outline(
        tuple(each for each in found if isinstance(each, str) and each not in ("", "_")),
        tuple(each for each in found if isinstance(each, Import)),
    )
