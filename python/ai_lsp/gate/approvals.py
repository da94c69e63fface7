"""A person lets one held change through, once. Only hashes are stored.

A proposal that was let through is judged again after it is written, and again as part of the
finished work. So spending its approval leaves waivers, which excuse those very objections in text
that is already on disk, and never in another proposal.
"""

import contextlib
import hashlib
import json
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.verdicts import Reason, ReasonCode, Status, Verdict
from ai_lsp.gate.report import Report
from ai_lsp.gate.state import Row, StateFile

_APPROVED = "A person approved this change, once."
LIFETIME_SECONDS = 24 * 60 * 60

_ID_LENGTH = 16


class Approvals:
    def __init__(self, root: Path, *, salts_secrets: bool = True) -> None:
        self._salts_secrets = salts_secrets
        self._file, self._salt_file = StateFile(root, "approvals"), StateFile(root, "salt")

    def grant(self, change_id: str) -> None:
        """Only for a person's own act: never offer this to an agent."""
        with self._file.edit() as rows:
            others = [row for row in _current(rows) if row.get("change") != change_id]
            rows[:] = [*others, {"change": change_id, "time": time.time()}]

    def granted(self) -> set[str]:
        """The changes whose approval is not yet spent."""
        return {row["change"] for row in _current(self._file.read()) if "change" in row}

    def is_granted(self, change_id: str) -> bool:
        return change_id in self.granted()

    def spend(self, change_id: str, waivers: Iterable[str]) -> bool:
        """True for only one of all who ask."""
        if not self.is_granted(change_id):
            return False
        with self._file.edit() as rows:
            others = [row for row in rows if row.get("change") != change_id]
            if is_spent := len(others) < len(rows):
                rows[:] = [*others, {"waivers": list(waivers), "time": time.time()}]
        return is_spent

    def waivers(self) -> Counter[str]:
        rows = _current(self._file.read())
        return Counter(waiver for row in rows for waiver in row.get("waivers", ()))

    def digest(self, content: object, *, is_secret: bool = False) -> str:
        """A secret's hash is salted, or it would confirm a guess at a short password."""
        salted = json.dumps([self._salt() if is_secret and self._salts_secrets else "", content])
        return hashlib.sha256(salted.encode()).hexdigest()[:_ID_LENGTH]

    def _salt(self) -> str:
        if not self._salt_file.read():
            # Where it cannot be kept, nor can an approval, and a verdict is still due.
            with contextlib.suppress(AiLspError), self._salt_file.edit() as rows:
                rows[:] = rows or [{"salt": secrets.token_hex()}]
        return next((str(row["salt"]) for row in self._salt_file.read()), secrets.token_hex())


def let_through(report: Report, waived: Sequence[Finding] = (), objection: str = "") -> Report:
    """The report of a change that passes only by approval. It goes on naming what was wrong.

    `waived` are findings that an earlier approval excuses, and `objection` is a caller's own.
    """
    verdict = report.verdict
    causes = [objection, verdict.reason if verdict.held else ""]
    if waived:
        causes.append("What was approved is still in the code.")
    reasons: list[str] = [
        Reason(each, ReasonCode.APPROVED) for each in (_APPROVED, *causes) if each
    ]
    if not verdict.held:
        # The first reason of a PASS would say that nothing is wrong.
        reasons += verdict.reasons[1:] if verdict.status is Status.PASS else verdict.reasons
    return replace(
        report,
        verdict=Verdict(Status.PASS if verdict.held else verdict.status, tuple(reasons)),
        accepted=(*report.accepted, *verdict.findings, *waived),
        needs_approval=False,
        is_approved=True,
    )


def _current(rows: list[Row]) -> list[Row]:
    return [row for row in rows if time.time() - row["time"] < LIFETIME_SECONDS]
