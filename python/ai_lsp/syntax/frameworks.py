"""How a language describes a framework: the signs of its use, and the roles of definitions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Role:
    """What a definition is to a framework, known by its decorators and signature.

    A `pattern` with a group called `name` finds calls instead, which define that name. A role
    that `is_distinctive` holds even in a file that does not import the framework.
    """

    name: str
    pattern: str
    is_distinctive: bool = False


@dataclass(frozen=True)
class Framework:
    """An import of one of its `packages` proves that a file uses it.

    So does one of its `file_names`, unless the file imports one of the `alternatives`.
    """

    name: str
    packages: tuple[str, ...]
    file_names: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()
    roles: tuple[Role, ...] = ()


@dataclass(frozen=True)
class Slot:
    """A place at which files of these `frameworks` name a definition with one of these `roles`.

    `pattern` ends at the cursor, and its group is as much of the name as has been typed.
    """

    frameworks: tuple[str, ...]
    pattern: str
    roles: tuple[str, ...]
