"""Which other files a change can break. The checkers then say which it does break.

The answer errs towards too many files: one too many costs a millisecond, one too few a false PASS.
"""

import asyncio
import re
import threading
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.file_kinds import is_data
from ai_lsp.gate.reach.graph import Graph
from ai_lsp.gate.reach.links import family_of
from ai_lsp.gate.reach.spread import affected_files
from ai_lsp.gate.report import Probes
from ai_lsp.lsp.trial import Trial

__all__ = ["Reach"]


class Reach:
    def __init__(self, root: Path) -> None:
        self._root, self._graph = root, Graph(root)
        self._lock = threading.Lock()  # A search that is cancelled runs on to its end.

    async def dependents(self, changes: Sequence[FileChange], trial: Trial) -> list[Path]:
        """Those that the imports lead to. The trial may be of either side of the change."""

        def search() -> set[Path]:
            with self._lock:
                return affected_files(changes, self._graph, trial)

        found = await asyncio.to_thread(search)
        return sorted(found.difference(change.path for change in changes))

    def other_callers(
        self, probes: Sequence[Probes], trial: Trial, known: Collection[Path]
    ) -> list[Path]:
        """The dependents in a user's own language, whose imports are not read here.

        They are what the references name, and the files that mention a touched symbol or lie
        beside it, since a type may be used, or a name declared twice, without a reference.
        """
        foreign = [each for each in probes if not family_of(each.path) and not is_data(each.path)]
        found = {path for each in foreign for path in self._callers(each, trial)}
        return sorted(
            path for path in found if path.is_relative_to(self._root) and path not in known
        )

    def _callers(self, probes: Probes, trial: Trial) -> Iterator[Path]:
        callers = {use.path for contract in probes.contracts for use in contract.references}
        folders = {probes.path.parent, *(caller.parent for caller in callers)}
        names = {word for each in probes.contracts for word in re.findall(r"\w+", each.name)}
        yield from callers
        for path in trial.source_files():
            if path.suffix == probes.path.suffix and (
                path.parent in folders
                or any(name in (trial.readable_text(path) or "") for name in names)
            ):
                yield path
