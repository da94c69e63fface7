"""The errors that a change has brought, in any file of the workspace."""

import asyncio
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ai_lsp.changes.notebooks import as_script, is_of_script
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Place
from ai_lsp.gate.assess import Scope, assess
from ai_lsp.gate.file_kinds import FileKind, kind_of
from ai_lsp.languages.checking import is_data
from ai_lsp.lsp.trial import Trial
from ai_lsp.next_edit.causes import Causes
from ai_lsp.next_edit.work import TokenDifference, difference_of

_MAX_NAMES = 40
_FEW_FILES = 12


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


class Scopes(NamedTuple):
    quick: Scope  # A few files that mention the rarest of the changed names.
    whole: Scope  # Every project that has a change, or that mentions a changed name.


async def scopes_for(checkers: Checkers, changes: Sequence[FileChange]) -> Scopes:
    """A workspace may have more projects than servers may run, so not all are checked each time."""

    def mentions(trial: Trial) -> list[Path]:
        names = sorted(Causes(_checked(checkers, changes)).names, key=len)[-_MAX_NAMES:]
        texts = {
            path: trial.peek(path) for path in trial.source_files() if names and not is_data(path)
        }
        holders = [[path for path, text in texts.items() if name in text] for name in names]
        holders.sort(key=len)
        return list(dict.fromkeys(chain.from_iterable(holders)))

    async with checkers.trial({}, background=True) as trial:
        callers = await asyncio.to_thread(mentions, trial)
    return Scopes(Scope(callers[:_FEW_FILES]), Scope(callers, math.inf, stays_near=True))


async def find_breakage(
    checkers: Checkers, changes: Sequence[FileChange], scope: Scope
) -> Breakage:
    changes = [each if is_of_script(each) else as_script(each) for each in changes]
    differences = _checked(checkers, changes)
    others = [it for it in changes if _kind(checkers, it) is FileKind.UNCHECKED]
    assessment = await assess(checkers, differences, scope, others=others)
    new = sorted(assessment.new, key=lambda each: (each.place.path, each.place.start))
    return Breakage(changes, scope, differences, new, assessment.counted(new), assessment.failures)


def _checked(checkers: Checkers, changes: Sequence[FileChange]) -> list[TokenDifference]:
    return [difference_of(each) for each in changes if _kind(checkers, each) is FileKind.CHECKED]


def _kind(checkers: Checkers, change: FileChange) -> FileKind:
    return kind_of(change, checkers.root, checkers.covers)
