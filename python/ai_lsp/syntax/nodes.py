"""How a language says which nodes of its grammar open scopes, bind names and define things."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from tree_sitter import Node

from ai_lsp.domain.semantics import ScopeKind

_Value = TypeVar("_Value")
ALL, FIRST, AFTER_FIRST = slice(None), slice(1), slice(1, None)


def types(names: str) -> frozenset[str]:
    return frozenset(names.split())


def each(names: str, value: _Value) -> dict[str, _Value]:
    """A table that gives all of these node types the same value."""
    return dict.fromkeys(names.split(), value)


@dataclass(frozen=True)
class NodeTypes:
    """Tables by node type. A string in them is the name of one of the node's fields."""

    scopes: Mapping[str, ScopeKind] = field(default_factory=dict)
    # These give their name to an anonymous scope that is their value.
    naming: Mapping[str, str] = field(default_factory=dict)
    # These wrap a definition in decorators or keywords, and `decorators` stand before one.
    wrappers: frozenset[str] = frozenset()
    decorators: frozenset[str] = frozenset()

    # These bind the names in a pattern: for the code after them, or only for the code inside.
    binds: Mapping[str, str] = field(default_factory=dict)
    binds_inside: Mapping[str, str] = field(default_factory=dict)
    # In `total = 1 + ...`, the name is not bound until the value is whole.
    binds_when_finished: frozenset[str] = frozenset()
    # These are patterns, and bind all their children.
    parameter_lists: frozenset[str] = frozenset()
    # Where a pattern's names lie: in a field, or in a run of children.
    patterns: Mapping[str, str | slice] = field(default_factory=dict)
    # These are patterns only if they have a single child.
    captures: frozenset[str] = frozenset()
    identifiers: frozenset[str] = types("identifier type_identifier")
    # What the children of these bind is still seen after them.
    transparent: frozenset[str] = frozenset()

    # The index lists these three, and looks for them in `classes`, `containers` and `namespaces`.
    functions: frozenset[str] = frozenset()
    classes: frozenset[str] = frozenset()  # And other types.
    variables: frozenset[str] = frozenset()
    containers: frozenset[str] = frozenset()
    namespaces: frozenset[str] = frozenset()
    # As its value, these make a variable a function.
    function_values: frozenset[str] = frozenset()
    call: str = "call_expression"

    def scope_kind(self, node: Node) -> ScopeKind | None:
        # The keywords `class` and `lambda` have the same type as the nodes that they begin.
        return self.scopes.get(node.type) if node.is_named else None

    def names_bound_by(self, node: Node, *, from_inside: bool) -> Iterator[Node]:
        """The identifiers that this very node binds, for code inside it or for code after it."""
        for table in (self.binds, self.binds_inside) if from_inside else (self.binds,):
            if node.type in table:
                for pattern in node.children_by_field_name(table[node.type]):
                    yield from self.names_in(pattern)
        if node.type in self.parameter_lists:
            yield from self.names_in(node)

    def names_in(self, pattern: Node) -> Iterator[Node]:
        """The identifiers in a target such as `a, (b, *c)`, without defaults, types and keys."""
        pending = [pattern]
        while pending:
            node = pending.pop()
            where = ALL if node.type in self.parameter_lists else self.patterns.get(node.type)
            if node.type in self.identifiers:
                yield node
            elif isinstance(where, str):
                pending += reversed(node.children_by_field_name(where))
            elif where is not None:
                pending += reversed(node.named_children[where])
            elif node.type in self.captures and node.named_child_count == 1:
                pending += node.named_children
