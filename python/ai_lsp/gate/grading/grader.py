"""Grades errors by what they claim and by the evidence for it."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ai_lsp.domain.findings import Finding
from ai_lsp.gate.grading.members import is_invented
from ai_lsp.gate.grading.overloads import has_unknown_keyword
from ai_lsp.gate.grading.sources import Sources
from ai_lsp.gate.grading.static_types import is_static, is_union
from ai_lsp.gate.grading.tables import Claim, Reading, read
from ai_lsp.gate.grading.unknowable import blind_spot
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.trial import Trial
from ai_lsp.settings.schema import Policy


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
    errors: Sequence[Finding], trial: Trial, before: Mapping[Path, str], policy: Policy
) -> list[Graded]:
    """Grades errors found in `trial`. `before` has each changed file's earlier text, or ""."""
    graded = []
    sources: dict[Path, Sources] = {}
    projects: dict[Path, Project] = {}
    for error in errors:
        if (path := error.place.path) not in sources:
            sources[path], projects[path] = Sources(trial, path, before), await trial.project(path)
        # Evidence may take reading the whole workspace.
        result = await asyncio.to_thread(_grade, error, projects[path], sources[path], policy)
        may_be_refuted = result.grade is Grade.COUNTS and not _all_count(projects[path], policy)
        if may_be_refuted and await _is_refuted(error, errors, projects[path], trial, before):
            result = Graded(error, Grade.NOTE)
        graded.append(result)
    return graded


def unchecked_parts(findings: Iterable[Finding], project: Project) -> list[str]:
    """The modules that a file imports and its checker cannot find, given all its findings."""
    readings = (read(finding, project) for finding in findings)
    return list(dict.fromkeys(each.name for each in readings if each.claim is Claim.MISSING_IMPORT))


_OPTIONAL_IMPORT = re.compile(
    r"(try|suppress\(.*(Import|NotFound)Error.*\)):.*(\n\s*(from|import) .*)+$"
)
# The author has answered another checker already.
_EXCUSED = re.compile(r"# *(type|pyright|ty): *ignore")
_UNPACKED = re.compile(r"(^|[(,])\s*\*+\w?$")
_MEMBER_CALL = re.compile(r"[\w.]+\.(\w+)\(")
_OPERAND = re.compile(r"[^\W\d][\w.]*")
_GLOBAL = r"(window|globalThis|global|self)\.{}\s*=(?!=)|/\*\s*globals?\s[^*]*{}"


def _grade(error: Finding, project: Project, sources: Sources, policy: Policy) -> Graded:
    reading = read(error, project)
    if remedy := blind_spot(error, reading, project, sources):
        return Graded(error, Grade.CANNOT_KNOW, remedy)
    counts = _all_count(project, policy) or _is_borne_out(error, reading, project, sources)
    return Graded(error, Grade.COUNTS if counts else Grade.NOTE)


def _all_count(project: Project, policy: Policy) -> bool:
    return policy == "strict" or project.is_enforced


async def _is_refuted(
    error: Finding,
    errors: Sequence[Finding],
    project: Project,
    trial: Trial,
    before: Mapping[Path, str],
) -> bool:
    """The evidence that takes another question to the checker."""
    reading, path = read(error, project), error.place.path
    if reading.claim is Claim.NO_OVERLOAD:
        return not await has_unknown_keyword(error, trial)
    if reading.claim is Claim.MISMATCH and not reading.wanted:
        # Of a union that cannot be called or indexed, checkers name only the member at fault.
        operand = _OPERAND.match(trial.text(path) or "", error.place.start)
        return operand is not None and " | " in await trial.hover(path, operand.end() - 1)
    if reading.claim is Claim.UNDEFINED_NAME and language_id(path).startswith("javascript"):
        # A name that the file already uses undeclared may come from another script tag.
        return reading.name in before.get(path, "") and any(
            other.message == error.message and other not in errors
            for other in await trial.findings(path)
        )
    return False


def _is_borne_out(error: Finding, reading: Reading, project: Project, sources: Sources) -> bool:
    match reading.claim:
        case Claim.DOUBTFUL:
            return False
        case Claim.MISSING_MEMBER:
            return is_invented(error, reading, sources)
        case Claim.MISMATCH if (error.code, reading.given) == ("not-callable", "object") and (
            member := _MEMBER_CALL.match(sources.changed_text, error.place.start)
        ):
            # A module's `__getattr__` answers to any name, even a misspelt one.
            return not sources.has(member[1])
        case Claim.MISMATCH:
            # Unpacked arguments are each compared with every parameter that they might fill.
            is_unpacked = _UNPACKED.search(error.place.source_line[: error.place.column])
            is_excused = is_unpacked or _EXCUSED.search(error.place.source_line)
            return not is_excused and _is_mismatch(reading, sources)
        case Claim.MISSING_IMPORT if sources.is_python:
            end = error.place.end
            return not _OPTIONAL_IMPORT.search(sources.changed_text, max(0, end - 400), end)
        case Claim.UNDEFINED_NAME if not sources.is_python and not project.is_type_checked:
            is_in_comment = error.place.source_line.lstrip().startswith(("*", "/*"))
            return not is_in_comment and not sources.has(reading.name, _GLOBAL)
    return True


def _is_mismatch(reading: Reading, sources: Sources) -> bool:
    # A lone `None` is mostly a placeholder that a subclass or a later call replaces.
    if reading.given == "None" or is_union(reading.given):
        return False
    name = reading.name
    is_guessed = name and sources.has(name, r"{} *=(?!=)") and not sources.has(name, r"{}: \w")
    return not is_guessed and is_static(f"{reading.given}, {reading.wanted}", sources)
