"""The gate's answer."""

from dataclasses import dataclass
from enum import StrEnum

from ai_lsp.domain.findings import Finding


class Status(StrEnum):
    PASS = "PASS"
    HOLD = "HOLD"
    UNCHECKED = "UNCHECKED"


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
    def reason(self) -> str:
        return " ".join(self.reasons)
