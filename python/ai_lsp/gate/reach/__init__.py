"""Which other files a change can break."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ai_lsp.checkers.trial import Trial
from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.report import Probes


class Reach:
    def __init__(self, root: Path) -> None:
        self._root = root

    async def dependents(self, changes: Sequence[FileChange], trial: Trial) -> list[Path]:
        return []

    def other_callers(
        self, probes: Sequence[Probes], trial: Trial, known: Collection[Path]
    ) -> list[Path]:
        return list(
            {r.path for p in probes for c in p.contracts for r in c.references} - set(known)
        )
