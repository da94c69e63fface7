"""The verdict on an open file, for the status bar.

Under the default policy only findings that are new since the last commit count. Where no commit
can tell, as outside a repository or in an ignored folder, the file as it was opened stands in.
"""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.domain.edits import Overlay, overlays_of
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.domain.phrases import count
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.domain.verdicts import Status, Verdict
from ai_lsp.server.documents import Document
from ai_lsp.server.folder import Folder
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import read_text
from ai_lsp.system.git import git, names


@dataclass(frozen=True)
class _Baseline:
    """The workspace as it was, and the name that the file had in it."""

    overlay: Overlay
    path: Path
    since: str


async def judge_open_file(
    folder: Folder, document: Document, opened: Sequence[Document]
) -> Verdict:
    """The file's verdict. `opened` are all open files. It may raise an `AiLspError`."""
    checkers, path = folder.checkers, document.path
    if is_secret_file(path, document.text):
        return Verdict(Status.UNCHECKED, ("This file holds secrets, so no checker reads it.",))
    verdict = (await folder.gate.judge_file(path)).verdict
    if not verdict.held or checkers.settings.policy == "strict":
        return verdict
    if not verdict.findings:
        return Verdict(Status.UNCHECKED, verdict.reasons)  # Its checker failed.

    baseline = await asyncio.to_thread(_baseline, checkers.root, path, opened)
    overlay = {name: text for name, text in baseline.overlay.items() if checkers.covers(name)}
    async with checkers.trial(overlay) as trial:
        before = await trial.findings(baseline.path)
    # The report's own findings may have had their messages withheld.
    async with checkers.trial({}) as trial:
        now = await trial.findings(path)
    places = {(it.place.start, it.code) for it in _without(now, before)}
    new = [it for it in verdict.findings if (it.place.start, it.code) in places]
    return _verdict(new, len(verdict.findings) - len(new), baseline.since, checkers.settings)


def _baseline(root: Path, path: Path, opened: Sequence[Document]) -> _Baseline:
    inside = [document for document in opened if document.path.is_relative_to(root)]
    overlay: dict[Path, str | None] = {it.path: it.first_text for it in inside}
    try:
        git(root, "rev-parse", "--verify", "HEAD")
        changes = [change for change in changes_since_commit(root) if not change.unreadable]
        tracked = {root / name for name in names(git(root, "ls-files", "-z"))}
        # An open file that git finds unchanged has its committed text on the disk.
        overlay |= {name: read_text(name) for name in overlay.keys() & tracked if name.exists()}
    except InputError:
        return _Baseline(overlay, path, "it was opened")
    overlay |= overlays_of(changes)[0]
    old_paths = {change.path: change.old_path for change in changes}
    is_known = path in tracked or path in old_paths
    return _Baseline(
        overlay, old_paths.get(path, path), "the last commit" if is_known else "it was opened"
    )


def _without(findings: Sequence[Finding], old: Sequence[Finding]) -> list[Finding]:
    """Each old finding excuses one with its message, by preference on a line of the same text."""
    keys: list[Callable[[Finding], Hashable]] = [
        lambda it: (it.code, it.message, it.place.source_line.strip()),
        lambda it: (it.code, it.message),
    ]
    left, unused = list(findings), list(old)
    for key in keys:
        shared = Counter(map(key, left)) & Counter(map(key, unused))
        left, unused = (_drop(each, key, shared.copy()) for each in (left, unused))
    return left


def _drop(
    findings: Sequence[Finding], key: Callable[[Finding], Hashable], counts: Counter[Hashable]
) -> list[Finding]:
    kept = []
    for finding in findings:
        counts[key(finding)] -= 1
        if counts[key(finding)] < 0:
            kept.append(finding)
    return kept


def _verdict(new: Sequence[Finding], old: int, since: str, settings: Settings) -> Verdict:
    errors = [it for it in new if it.severity is Severity.ERROR]
    warnings = [it for it in new if it.severity is Severity.WARNING]
    if len(errors) > settings.max_errors or any(it.is_syntax for it in errors):
        return Verdict(
            Status.HOLD, (f"{count(errors, 'new error')} since {since}.",), tuple(errors)
        )
    if len(warnings) > settings.max_warnings:
        reason = f"{count(warnings, 'new warning')} since {since}."
        return Verdict(Status.HOLD, (reason,), tuple(warnings))
    return Verdict(
        Status.PASS,
        (
            f"{count(errors, 'new error')} since {since}.",
            f"Not counted: {count(old, 'older finding')}.",
        ),
    )
