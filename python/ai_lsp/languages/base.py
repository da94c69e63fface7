"""What a language's folder exports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


@dataclass(frozen=True, eq=False)
class Language:
    """A language and its dialects, whose files can refer to each other.

    The rest of what we know of it is in modules of its folder, each loaded when first needed:
    `syntax` exports `DIALECTS`, `checking` exports `CHECKING`, and `toolchain` exports `TOOLCHAIN`.
    """

    name: str
    package: str
    # By the identifier that editors give each dialect. The usual extension comes first.
    extensions: Mapping[str, tuple[str, ...]]
    # By the same: a pattern for the programs that a script without an extension names after `#!`.
    interpreters: Mapping[str, str] = field(default_factory=dict)
    # The name of the language in whose projects its files lie, as Vue's lie in TypeScript's.
    host: str = ""

    @property
    def family(self) -> str:
        """The same for all languages whose files import each other."""
        return self.host or self.name

    def module(self, name: str) -> ModuleType | None:
        """A module of the language's folder, or None if it has none of that name."""
        qualified = f"{self.package}.{name}"
        return import_module(qualified) if find_spec(qualified) else None
