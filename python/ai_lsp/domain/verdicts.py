"""The gate's answer."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Self

from ai_lsp.domain.findings import Finding


class Status(StrEnum):
    PASS = "PASS"
    HOLD = "HOLD"
    UNCHECKED = "UNCHECKED"


class ReasonCode(StrEnum):
    """The stable names of the reasons, for programs."""

    SYNTAX_ERROR = auto()
    NEW_ERRORS = auto()
    NEW_WARNINGS = auto()
    OVER_LIMITS = auto()  # Old findings count, under `strict` or in a file judged as it is.
    NEEDS_PERSON = auto()
    BROKEN_SETTINGS = auto()
    UNREADABLE = auto()
    CHECKER_FAILED = auto()
    NO_CHANGE = auto()
    NO_NEW_ERRORS = auto()
    WITHIN_LIMITS = auto()
    DEBTS = auto()
    APPROVED = auto()
    PARTLY_CHECKED = auto()
    NOT_CHECKED = auto()
    UNVERIFIED_PACKAGE = auto()
    OTHER = auto()


class Reason(str):
    """A sentence for people that also has a code for programs."""

    code: ReasonCode

    def __new__(cls, sentence: str, code: ReasonCode = ReasonCode.OTHER) -> Self:
        reason = super().__new__(cls, sentence)
        reason.code = code
        return reason


@dataclass(frozen=True)
class Verdict:
    """`reasons` are sentences for people, the main one first; `findings` are what caused a HOLD."""

    status: Status
    reasons: tuple[str, ...]
    findings: tuple[Finding, ...] = ()

    @property
    def held(self) -> bool:
        return self.status is Status.HOLD

    @property
    def codes(self) -> tuple[ReasonCode, ...]:
        """One for each reason."""
        return tuple(it.code if isinstance(it, Reason) else ReasonCode.OTHER for it in self.reasons)

    @property
    def reason(self) -> str:
        return " ".join(self.reasons)
