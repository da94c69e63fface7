"""The errors that a change has brought, in any file of the workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ai_lsp.changes.notebooks import as_script, is_of_script
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.gate.assess import Scope, assess
from ai_lsp.gate.file_kinds import FileKind, kind_of
from ai_lsp.next_edit.causes import Causes
from ai_lsp.next_edit.work import TokenDifference, difference_of


@dataclass(frozen=True)
class Breakage:
    """`findings` are all that are new, and `errors` those of them that the gate counts."""

    changes: Sequence[FileChange]
    scope: Scope
    differences: Sequence[TokenDifference]  # Of the files that a checker reads.
    findings: Sequence[Finding]
    errors: Sequence[Finding]

    @cached_property
    def causes(self) -> dict[Finding, Place | None]:
        causes = Causes(self.differences if self.errors else ())
        return {error: causes.of(error) for error in self.errors}


async def find_breakage(
    checkers: Checkers, changes: Sequence[FileChange], scope: Scope
) -> Breakage:
    """Raises `CheckerError` if a file that the change may have broken cannot be checked."""
    changes = [each if is_of_script(each) else as_script(each) for each in changes]
    kinds = [(change, kind_of(change, checkers.root, checkers.covers)) for change in changes]
    differences = [difference_of(change) for change, kind in kinds if kind is FileKind.CHECKED]
    others = [change for change, kind in kinds if kind is FileKind.UNCHECKED]
    assessment = await assess(checkers, differences, scope, others=others)
    for cause in assessment.failures.values():
        raise CheckerError(cause)
    new = sorted(assessment.new, key=lambda each: (each.place.path, each.place.start))
    return Breakage(changes, scope, differences, new, assessment.counted(new))
