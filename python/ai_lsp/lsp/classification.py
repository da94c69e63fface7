"""Tables that turn a checker's codes and messages into the fields of a finding."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from ai_lsp.domain.findings import Awaits, Confidence, Finding, Kind


@dataclass(frozen=True)
class Rule:
    """Patterns for a whole code and a part of a message, and what a match means.

    The message's named groups fill the finding's fields of those names.
    """

    codes: str
    message: str = ""
    kind: Kind | None = None
    confidence: Confidence | None = None
    awaits: Awaits | None = None

    def match(self, finding: Finding) -> re.Match[str] | None:
        if not re.fullmatch(self.codes, finding.code):
            return None
        return re.search(self.message, finding.message)


def classify(finding: Finding, *tables: Iterable[Rule]) -> Finding:
    """The finding with what the first matching rule of each table says of it."""
    fields: dict[str, Any] = {}
    for table in tables:
        for rule in table:
            if found := rule.match(finding):
                fields |= {"kind": rule.kind} if rule.kind else {}
                fields |= {"confidence": rule.confidence} if rule.confidence else {}
                fields |= {"awaits": rule.awaits} if rule.awaits else {}
                fields |= found.groupdict("")
                break
    return replace(finding, **fields)
