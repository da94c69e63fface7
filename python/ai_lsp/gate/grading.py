"""Which of a checker's errors count. Checkers are often wrong about dynamic code."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ai_lsp.domain.errors import CheckerError, InputError
from ai_lsp.domain.findings import Confidence, Finding, Kind
from ai_lsp.languages.checking import checking_in_project
from ai_lsp.languages.evidence import Evidence
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.trial import Trial
from ai_lsp.system.git import git

_MAX_PRECEDENT_FILES = 8
_MANY = 3
_WORD = re.compile(r"[\w$]+")
_METHOD_OF_SELF = re.compile(r"(?<=Self)@\w+")


class Grade(Enum):
    COUNTS = auto()  # Certain, or borne out by evidence.
    NOTE = auto()  # The checker may well be wrong.
    CANNOT_KNOW = auto()  # The checker lacks something. No policy counts it.


@dataclass(frozen=True)
class Graded:
    """With CANNOT_KNOW, `remedy` says what the checker lacks."""

    finding: Finding
    grade: Grade
    remedy: str = ""


class Grader:
    """Grades errors found in the trial `new`. `before` has each changed file's text in `old`.

    `projects` is for the errors that come from a command line, and not from a server.
    `old_findings` are those in `old` that are known already.
    """

    def __init__(
        self,
        new: Trial,
        old: Trial,
        before: Mapping[Path, str],
        projects: Mapping[Finding, Project] | None = None,
        old_findings: Mapping[Path, Sequence[Finding]] | None = None,
    ) -> None:
        self._old_findings = old_findings or {}
        self._new, self._old, self._before, self._projects = new, old, before, projects or {}
        self._evidence: dict[tuple[Path, Project], Evidence] = {}

    async def grade(
        self,
        error: Finding,
        *,
        trusts_checker: bool,
        seeks_precedent: bool = True,
        was_sound: bool = False,
    ) -> Graded:
        """With `trusts_checker`, no error needs evidence. Nor does one in code that `was_sound`.

        `seeks_precedent` is not for an error that the old side may have too.
        """
        evidence = await self._evidence_for(error)
        # No missing package explains why a value has lost the type that it had.
        has_lost_type = was_sound and error.kind is Kind.MISSING_TYPES
        if not has_lost_type and (remedy := evidence.missing_dependency(error)):
            return Graded(error, Grade.CANNOT_KNOW, remedy)
        is_unchecked_type = evidence.project.is_left_out and error.kind is Kind.MISMATCH
        if trusts_checker or error.is_syntax or (was_sound and not is_unchecked_type):
            return Graded(error, Grade.COUNTS)
        if evidence.project.is_enforced:
            is_noise = seeks_precedent and await self._is_one_of_many(error, evidence)
            return Graded(error, Grade.NOTE if is_noise else Grade.COUNTS)
        counts = await _is_borne_out(error, evidence) or await evidence.is_misspelt_member(error)
        if counts and seeks_precedent:
            counts = not await self._has_precedent(error, evidence)
        return Graded(error, Grade.COUNTS if counts else Grade.NOTE)

    async def is_forward(self, error: Finding) -> bool:
        """Whether the error only names something of the workspace that is yet to be written."""
        evidence = await self._evidence_for(error)
        is_named = error.name or error.kind is Kind.BAD_ARGUMENT
        if not is_named or not await asyncio.to_thread(evidence.may_be_written_later, error):
            return False
        return not (error.name and await evidence.near_miss(error))

    async def slips(
        self, path: Path, written: Sequence[range], found: Iterable[Finding]
    ) -> list[Finding]:
        """Misspelt members that the checker, which has `found` these, cannot tell from real ones.

        Where it lacks a package, or the project stands by it, there are none.
        """
        evidence = await self._evidence_in(path, await self._new.project(path))
        if evidence.project.is_enforced or missing_modules(found):
            return []
        return await evidence.unreported_slips(written)

    async def _evidence_for(self, error: Finding) -> Evidence:
        path = error.place.path
        return await self._evidence_in(
            path, self._projects.get(error) or await self._new.project(path)
        )

    async def _evidence_in(self, path: Path, project: Project) -> Evidence:
        if (path, project) not in self._evidence:
            checking = checking_in_project(path, self._new.files)
            evidence_type = checking.evidence_type if checking else Evidence
            self._evidence[path, project] = evidence_type(self._new, path, project, self._before)
        return self._evidence[path, project]

    async def _is_one_of_many(self, error: Finding, evidence: Evidence) -> bool:
        """Whether the file was full of such errors already, as when a build's output is missing."""
        path = error.place.path
        found = () if error.kind is Kind.UNDEFINED_NAME else self._old_findings.get(path, ())
        alike = [it for it in found if (it.code, it.owner) == (error.code, error.owner)]
        return len(alike) >= _MANY and not await evidence.is_misspelt_member(error)

    async def _has_precedent(self, error: Finding, evidence: Evidence) -> bool:
        """Whether committed code has the same finding about the same name.

        Outside git, only the file itself can have it.
        """
        if not (name := _subject(error)):
            return False
        for path in await asyncio.to_thread(evidence.files_with, name, _MAX_PRECEDENT_FILES):
            try:
                found = await self._old.remembered_findings(path)
            except CheckerError:
                continue
            alike = [other for other in found if _is_alike(error, other)]
            if not alike:
                continue
            is_committed = await asyncio.to_thread(_is_any_committed, alike)
            if is_committed or (is_committed is None and path == error.place.path):
                return True
        return False


def missing_modules(findings: Iterable[Finding]) -> list[str]:
    """The modules that a file imports and its checker cannot find, given all its findings."""
    return list(dict.fromkeys(each.name for each in findings if each.kind is Kind.MISSING_IMPORT))


async def _is_borne_out(error: Finding, evidence: Evidence) -> bool:
    if error.confidence is Confidence.DOUBTFUL:
        return False
    # Evidence may take reading the whole workspace.
    if error.confidence is Confidence.NEEDS_EVIDENCE and not await asyncio.to_thread(
        evidence.confirms, error
    ):
        return False
    return not await evidence.refutes(error)


def _is_any_committed(findings: Sequence[Finding]) -> bool | None:
    """An error that an agent has just left must not excuse its next. None outside git."""
    path = findings[0].place.path
    try:
        git(path.parent, "rev-parse", "HEAD")
    except InputError:
        return None
    content = git(path.parent, "cat-file", "blob", f"HEAD:./{path.name}", may_fail=True)
    lines = (each.place.source_line.strip().encode("ascii", "replace") for each in findings)
    # Only its longest plain stretch is the same in every encoding, and in a notebook's JSON.
    return any(max(re.split(rb'[?"\\]', line), key=len) in content for line in lines)


def _subject(error: Finding) -> str:
    """The name that an error is about: the unknown one, or else the first at its place."""
    word = _WORD.search(error.place.text)
    return error.name if error.is_unknown_name else word[0] if word else ""


def _is_alike(error: Finding, other: Finding) -> bool:
    def likeness(finding: Finding) -> tuple[str, str, str]:
        return finding.code, _METHOD_OF_SELF.sub("", finding.message), _subject(finding)

    # In another file, `self` is another class.
    is_own_member = bool(_METHOD_OF_SELF.search(error.message))
    is_in_reach = not is_own_member or error.place.path == other.place.path
    return is_in_reach and likeness(error) == likeness(other)
