"""What the editor shows before a person decides: a diff, its findings, and the evidence."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.phrases import count, listed
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.held_edits import PRIVATE, HeldFile
from ai_lsp.gate.journal import Entry
from ai_lsp.gate.report import Report
from ai_lsp.server.addresses import Addresses
from ai_lsp.system.privacy import why_private

SHORT_ID = 6

_NOT_KEPT = (
    "The text of this edit is not kept, so it cannot be shown or approved here. "
    "It is kept for a day when the agent repeats it."
)
_HOW_TO_APPROVE = (
    '"Let Through Once", above, approves exactly this edit. The agent must then repeat it, '
    "within a day. To refuse it, do nothing."
)


@dataclass(frozen=True)
class Mark:
    """A finding on a line of the proposed text. Lines start at 1."""

    path: Path
    line: int
    message: str


@dataclass(frozen=True)
class Review:
    """`action` is what the person may do. `is_sound` says that it passed its checks."""

    title: str
    summary: str
    evidence: str
    changes: Sequence[FileChange] = ()
    marks: Sequence[Mark] = ()
    action: Literal["apply", "approve", "repair"] | None = None
    is_sound: bool = False

    def as_json(self, addresses: Addresses) -> dict[str, object]:
        changes = [
            {
                "uri": addresses.uri_of(change.path),
                "before": change.before,
                "after": change.after,
                "marks": [
                    {"line": mark.line, "message": mark.message}
                    for mark in self.marks
                    if mark.path == change.path
                ],
            }
            for change in self.changes
        ]
        return {
            "title": self.title,
            "summary": self.summary,
            "evidence": self.evidence,
            "changes": changes,
            "action": self.action,
            "isSound": self.is_sound,
        }


def selection_review(change: FileChange, step: Report, finished: Report, root: Path) -> Review:
    """A rewritten selection. Its verdict as a step says whether it may be applied.

    Its verdict as a finished change gives the title, since only that covers every caller.
    """
    verdict, findings = finished.verdict, finished.verdict.findings
    summary = f"{verdict.status}: {verdict.reason}"
    if step.verdict.held:
        title = "Held change"
    elif findings:
        title = f"Change that breaks {count(findings, 'place')}"
        places = [f"{it.place.path.name}:{it.place.label}" for it in findings]
        summary = f"The new text has no error of its own, but it breaks {listed(places)}."
    elif verdict.status is Status.PASS:
        title = "Checked change"
    else:
        title = "Unchecked change"
        summary = f"UNCHECKED: {verdict.reason}"
    is_sound = verdict.status is Status.PASS and not step.verdict.held
    return Review(
        title,
        summary,
        describe(replace(finished, change_id=""), root) if verdict.held else "",
        [change],
        [Mark(it.place.path, it.place.line, it.message) for it in findings],
        None if step.verdict.held else "apply",
        is_sound,
    )


def held_review(
    root: Path,
    entry: Entry,
    files: Sequence[HeldFile] | None,
    exclude: Sequence[str],
    *,
    is_waiting: bool,
) -> Review:
    """An agent's edit that was held or let through. `files` is None if they are no longer kept."""
    changes, notes = [], []
    for file in files or ():
        path, old_path = root / file.name, root / file.old_name
        # A command in a terminal stored it without knowing the editor's exclusions.
        is_private = any(why_private(each, root, exclude) for each in (path, old_path))
        if file.hidden_because or is_private:
            reason = file.hidden_because or PRIVATE
            notes.append(f"The change to {file.name} is not shown. {reason}")
        else:
            changes.append(FileChange(path, file.before, file.after))
            notes += _what_a_diff_hides(file)
        if old_path != path:
            notes.append(f"{file.old_name} is moved to {file.name}.")
    can_approve = is_waiting and files is not None
    if files is None:
        notes.append(_NOT_KEPT)
    elif can_approve:
        notes.append(_HOW_TO_APPROVE)
    outcome = "Let through" if entry.is_approved else "Held"
    when = time.strftime("%H:%M", time.localtime(entry.time))
    paragraphs = [
        f"{outcome} for {entry.caller} at {when}. {entry.reason}",
        *(f"{it.path}:{it.line}: {it.message}" for it in entry.places),
        *notes,
    ]
    return Review(
        f"{outcome} {entry.id[:SHORT_ID]}",
        entry.reason,
        "\n\n".join(paragraphs),
        changes,
        [Mark(root / it.path, it.line, it.message) for it in entry.places],
        "approve" if can_approve else None,
    )


def _what_a_diff_hides(file: HeldFile) -> Iterator[str]:
    """A diff of two texts shows a deleted file as an empty one, and ignores indentation."""
    if file.before is not None and file.after is None:
        yield f"{file.name} is deleted."
    difference, lines = Difference(FileChange(Path(file.name), file.before, file.after)), []
    for hunk in difference.hunks:
        old = {difference.before.content(line).strip() for line in hunk.old} - {""}
        lines += [
            str(line + 1) for line in hunk.new if difference.after.content(line).strip() in old
        ]
    if lines:
        yield f"In {file.name}, the indentation changes at line {listed(lines, 10)}."
