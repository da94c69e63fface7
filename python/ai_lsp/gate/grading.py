"""Which of a checker's errors count. Checkers are often wrong about dynamic code."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ai_lsp.domain.findings import Confidence, Finding, Kind
from ai_lsp.languages.checking import checking_in_project
from ai_lsp.languages.evidence import Evidence
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.trial import Trial


class Grade(Enum):
    COUNTS = auto()  # Certain, or borne out by evidence.
    NOTE = auto()  # The checker may well be wrong.
    CANNOT_KNOW = auto()  # The checker lacks something. No policy counts it.


@dataclass(frozen=True)
class Graded:
    """With CANNOT_KNOW, `remedy` says what the checker lacks and how to mend that."""

    finding: Finding
    grade: Grade
    remedy: str = ""


async def grade(
    errors: Sequence[Finding],
    trial: Trial,
    before: Mapping[Path, str],
    *,
    trusts_checker: bool,
    project: Project | None = None,
) -> list[Graded]:
    """Grades errors found in `trial`. `before` has each changed file's earlier text, or "".

    With `trusts_checker`, as in a project that configures it, no error needs evidence. `project`
    is for errors that come from a command line, and not from a server.
    """
    graded = []
    evidence: dict[Path, Evidence] = {}
    for error in errors:
        if (path := error.place.path) not in evidence:
            checking = checking_in_project(path, trial.files)
            evidence_type = checking.evidence_type if checking else Evidence
            evidence[path] = evidence_type(
                trial, path, project or await trial.project(path), before
            )
        graded.append(await _grade(error, errors, evidence[path], trusts_checker))
    return graded


def missing_modules(findings: Iterable[Finding]) -> list[str]:
    """The modules that a file imports and its checker cannot find, given all its findings."""
    return list(dict.fromkeys(each.name for each in findings if each.kind is Kind.MISSING_IMPORT))


async def _grade(
    error: Finding, errors: Sequence[Finding], evidence: Evidence, trusts_checker: bool
) -> Graded:
    if remedy := evidence.missing_dependency(error):
        return Graded(error, Grade.CANNOT_KNOW, remedy)
    if trusts_checker or evidence.project.is_enforced or error.confidence is Confidence.CERTAIN:
        return Graded(error, Grade.COUNTS)
    if error.confidence is Confidence.DOUBTFUL:
        return Graded(error, Grade.NOTE)
    # Evidence may take reading the whole workspace.
    is_confirmed = await asyncio.to_thread(evidence.confirms, error)
    counts = is_confirmed and not await evidence.refutes(error, errors)
    return Graded(error, Grade.COUNTS if counts else Grade.NOTE)
