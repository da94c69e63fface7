"""What a checker says about code."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True)
class Place:
    """A stretch of one file. `line` and `column` start at 1 and locate `start` for people."""

    path: Path
    start: int
    end: int
    line: int
    column: int
    source_line: str


@dataclass(frozen=True)
class Finding:
    place: Place
    severity: Severity
    checker: str
    code: str
    message: str
    is_syntax: bool = False


@dataclass(frozen=True)
class Symbol:
    """One entry of a file's outline: `place` is its name, `start` to `end` all of it."""

    name: str
    kind: str
    place: Place
    start: int
    end: int
    children: tuple["Symbol", ...] = ()
