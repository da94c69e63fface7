"""What the index answers with."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Definition:
    """`role` is what it is to a framework, such as "Django model"."""

    name: str
    signature: str
    role: str
    path: Path


@dataclass(frozen=True)
class Continuation:
    """A whole line without indentation. Of its `count`, `after_previous` follow the given line."""

    line: str
    count: int
    after_previous: int


@dataclass(frozen=True)
class Snippet:
    """Whole lines of a file."""

    path: Path
    text: str
