"""What the index answers with. Lines are counted from 0."""

from dataclasses import dataclass
from pathlib import Path

from ai_lsp.syntax.nodes import DefinitionKind


@dataclass(frozen=True)
class Definition:
    """`owner` is what encloses it. `role` is what it is to a framework: "Django model"."""

    name: str
    kind: DefinitionKind
    signature: str
    path: Path
    line: int
    owner: str = ""
    role: str = ""


@dataclass(frozen=True)
class ImportStatement:
    """Binds one name. `count` is the number of files that import it from the same module."""

    text: str
    count: int


@dataclass(frozen=True)
class Continuation:
    """A whole line without indentation. Of its `count`, `after_previous` follow the given line."""

    line: str
    count: int
    after_previous: int


@dataclass(frozen=True)
class Snippet:
    """Whole lines. `score` is the share of the query's words, weighted by rarity, found in them."""

    path: Path
    line: int
    text: str
    score: float = 1.0
