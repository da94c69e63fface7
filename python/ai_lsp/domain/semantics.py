"""What exists before the cursor. Offsets count characters from the start of the file."""

from dataclasses import dataclass
from enum import StrEnum


class ScopeKind(StrEnum):
    CLASS = "class"  # Also an interface, struct, enum, trait or impl.
    FUNCTION = "function"
    NAMESPACE = "namespace"


@dataclass(frozen=True)
class Scope:
    """A definition around the cursor.

    `start` is where its first line begins, decorators included. An anonymous one's name is empty.
    """

    kind: ScopeKind
    name: str
    start: int


@dataclass(frozen=True)
class Import:
    """`names` are those that the statement binds in this file: an alias, where there is one."""

    module: str
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class PrefixSemantics:
    """`scopes` has the outermost first, `names` the nearest first, `imports` the file's order."""

    language: str
    scopes: tuple[Scope, ...] = ()
    names: tuple[str, ...] = ()
    imports: tuple[Import, ...] = ()
    framework: str | None = None
