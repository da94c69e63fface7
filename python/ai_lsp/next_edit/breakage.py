"""The errors that a change has brought, in any file of the workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ai_lsp.changes.notebooks import as_script, is_of_script
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange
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
    failures: Mapping[Path, str]  # The files that could not be checked, each with the cause.

    @cached_property
    def unparsed(self) -> set[Path]:
        return {each.place.path for each in self.findings if each.is_syntax}

    @cached_property
    def causes(self) -> dict[Finding, Place | None]:
        causes = Causes(self.differences if self.errors else ())
        return {error: causes.of(error) for error in self.errors}

    def without_echoes(self) -> dict[Finding, Place | None]:
        """The errors and their causes, but of half-typed code only the syntax errors."""
        return {
            error: None if error.is_syntax else cause
            for error, cause in self.causes.items()
            if error.is_syntax or self.unparsed.isdisjoint((error.place.path, cause and cause.path))
        }


async def find_breakage(
    checkers: Checkers, changes: Sequence[FileChange], scope: Scope
) -> Breakage:
    changes = [each if is_of_script(each) else as_script(each) for each in changes]
    kinds = [(change, kind_of(change, checkers.root, checkers.covers)) for change in changes]
    differences = [difference_of(change) for change, kind in kinds if kind is FileKind.CHECKED]
    others = [change for change, kind in kinds if kind is FileKind.UNCHECKED]
    assessment = await assess(checkers, differences, scope, others=others)
    new = sorted(assessment.new, key=lambda each: (each.place.path, each.place.start))
    return Breakage(changes, scope, differences, new, assessment.counted(new), assessment.failures)
