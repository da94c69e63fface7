"""What an isolated command may reach, apart from the system's own programs."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

# A command, and the file descriptors that it must inherit.
Confined = tuple[list[str], Sequence[int]]


@dataclass(frozen=True)
class Confinement:
    """Where paths nest, the deepest decides. `ports` are TCP ports of this machine."""

    folder: Path
    writable: Sequence[Path]
    readable: Sequence[Path]
    hidden: Sequence[Path]
    temporary: Path
    ports: Sequence[int]


class Isolation(Protocol):
    name: ClassVar[str]

    def self_test(self) -> list[str]:
        """A command that succeeds only where this isolation works."""

    def confine(
        self, command: Sequence[str], confinement: Confinement
    ) -> AbstractAsyncContextManager[Confined]: ...

    def __hash__(self) -> int: ...
