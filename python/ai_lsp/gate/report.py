"""What the gate says about a change. Nothing in it quotes a secret or excluded file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from pathlib import Path

from ai_lsp.domain.findings import Finding, Place, Symbol
from ai_lsp.domain.verdicts import Verdict
from ai_lsp.settings.schema import Policy


class Stage(StrEnum):
    """The moment of a verdict, which says how far it looks and which errors hold."""

    BEFORE_STEP = auto()  # An edit that waits to be written: only its own files are checked.
    STEP = auto()  # One edit in a series: the errors that it causes in its callers are debts.
    FINISHED = auto()  # Every project that it can reach is checked, and every new error counts.


class Forward(Enum):
    """Where a name that is yet to be written is a debt, and does not hold the change."""

    NEVER = auto()
    IN_STEPS = auto()
    IN_TESTS_TOO = auto()  # Also in a finished change of tests alone.


class FileStatus(StrEnum):
    CHECKED = auto()
    PARTIAL = auto()  # The checker lacks something that the file uses.
    SYNTAX = auto()  # Only a grammar has read it.
    UNCHECKED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class SymbolInfo:
    """What a symbol promises, and who depends on it."""

    name: str
    place: Place
    hover: str
    references: tuple[Place, ...]


@dataclass(frozen=True)
class Probes:
    """A file before the change, or a new file after it."""

    path: Path
    outline: tuple[Symbol, ...]
    contracts: tuple[SymbolInfo, ...] = ()


@dataclass(frozen=True)
class Criterion:
    """`lsp_diagnostics_zero`: its thresholds, and what the policy counted against them."""

    max_errors: int
    max_warnings: int
    errors: int = 0
    warnings: int = 0


@dataclass(frozen=True)
class Report:
    """`debts` are errors that a step leaves for later; `notes` are new but do not count;
    `accepted` are objections that the caller says a person has reviewed.

    `change_id` is what `ai-lsp approve` takes. It is empty where there is no change.
    `needs_approval` says that some objection can be lifted only by a person, or by undoing it.
    `is_approved` says that a person let the change through; `accepted` then has what held it.
    """

    verdict: Verdict
    policy: Policy
    criterion: Criterion
    change_id: str = ""
    paths: tuple[Path, ...] = ()
    files: Mapping[Path, FileStatus] = field(default_factory=dict)
    debts: tuple[Finding, ...] = ()
    notes: tuple[Finding, ...] = ()
    accepted: tuple[Finding, ...] = ()
    probes: tuple[Probes, ...] = ()
    needs_approval: bool = False
    is_approved: bool = False
