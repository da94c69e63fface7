"""What a checker says about code."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Self

from ai_lsp.domain.notebooks import cell_at, is_notebook
from ai_lsp.domain.positions import Lines


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Kind(StrEnum):
    """What is wrong, in the same words for every checker."""

    SYNTAX = auto()
    UNDEFINED_NAME = auto()
    MISSING_MEMBER = auto()  # Of an object, a class or a module.
    MISSING_IMPORT = auto()  # The module itself is not found.
    MISSING_TYPES = auto()  # What a package's absent type declarations lead to.
    BAD_ARGUMENT = auto()  # Too many, too few, or an unknown keyword.
    MISMATCH = auto()
    UNUSED = auto()
    INCOMPLETE = auto()  # A return, an initialiser or a body is missing.
    OTHER = auto()


class Confidence(Enum):
    """How far a checker can be believed about code that was not written for it."""

    CERTAIN = auto()
    NEEDS_EVIDENCE = auto()
    DOUBTFUL = auto()


class Awaits(Enum):
    """What may mend an error by being typed next."""

    NOTHING = auto()
    LINES = auto()
    CLAUSE = auto()  # Such as `except`. The error marks the beginning of its statement.
    COLON = auto()  # Of a header, after its last bracket.
    REST_OF_BRACKET = auto()  # More arguments or members.


@dataclass(frozen=True)
class Place:
    """A stretch of one file. Lines and columns start at 1, and the end is exclusive.

    In a notebook they are those of its script. People are told the `cell` and the `shown_line`.
    """

    path: Path
    start: int
    end: int
    line: int
    column: int
    source_line: str
    end_line: int = 1
    end_column: int = 1
    cell: int = 0  # Among all of a notebook's cells, from 1.
    lines_above_cell: int = 0

    @classmethod
    def at(cls, path: Path, lines: Lines, start: int, end: int) -> Self:
        (line, column), (end_line, end_column) = lines.position(start), lines.position(end)
        content = lines.content(line)
        cell = cell_at(lines.text, start) if is_notebook(path) else (0, 0)
        ending = (end_line + 1, end_column + 1)
        return cls(path, start, end, line + 1, column + 1, content, *ending, *cell)

    @classmethod
    def of_file(cls, path: Path) -> Self:
        return cls(path, 0, 0, 1, 1, "")

    @property
    def shown_line(self) -> int:
        return max(1, self.line - self.lines_above_cell)

    @property
    def label(self) -> str:
        """What follows the file's name and a colon: `7`, or `cell 2:7`."""
        return f"cell {self.cell}:{self.shown_line}" if self.cell else str(self.line)

    @property
    def text(self) -> str:
        """The stretch's text, as far as its first line goes."""
        return self.source_line[self.column - 1 :][: self.end - self.start]


@dataclass(frozen=True)
class Finding:
    """A diagnostic. Its server's adapter fills in the fields from `kind` on.

    Other code reads `code` and `message` only to print or compare them.
    """

    place: Place
    severity: Severity
    checker: str
    code: str
    message: str
    kind: Kind = Kind.OTHER
    confidence: Confidence = Confidence.CERTAIN
    awaits: Awaits = Awaits.NOTHING
    name: str = ""  # The name, member, keyword or module at fault.
    owner: str = ""  # The type or module that lacks the member.
    given: str = ""  # The type that does not fit.
    wanted: str = ""

    def in_saved_file(self) -> "Finding":
        """For those who go by a file's lines: in a notebook, the message names the place."""
        if not (place := self.place).cell:
            return self
        message = f"Cell {place.cell}, line {place.shown_line}: {self.message}"
        return replace(self, place=Place.of_file(place.path), message=message)

    @property
    def is_syntax(self) -> bool:
        return self.kind is Kind.SYNTAX

    @property
    def is_unknown_name(self) -> bool:
        return self.kind in (Kind.UNDEFINED_NAME, Kind.MISSING_MEMBER, Kind.MISSING_IMPORT)


@dataclass(frozen=True)
class Symbol:
    """One entry of a file's outline: `place` is its name, `start` to `end` all of it."""

    name: str
    kind: str
    place: Place
    start: int
    end: int
    children: tuple["Symbol", ...] = ()
