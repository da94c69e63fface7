"""One change before the gate: its files, how each is treated, and its identity."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ai_lsp.changes.difference import Difference
from ai_lsp.changes.notebooks import as_script
from ai_lsp.changes.paths import confined
from ai_lsp.checkers import Checkers
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.positions import with_lf
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.assess import Assessment, Scope, assess
from ai_lsp.gate.file_kinds import FileKind, kind_of
from ai_lsp.gate.grading import Grade, Graded
from ai_lsp.gate.grammar import new_syntax_errors
from ai_lsp.languages.registry import note_text
from ai_lsp.lsp.disk import cached_text
from ai_lsp.system.files import size_limit, too_large, why_python_refuses
from ai_lsp.system.workspace import display_path


class ChangeSet:
    def __init__(
        self,
        changes: Sequence[FileChange],
        checkers: Checkers,
        approvals: Approvals,
        *,
        is_by_hand: bool = False,
    ):
        self.root, self._checkers, self._approvals = checkers.root, checkers, approvals
        self.files: list[tuple[Difference, FileKind]] = []
        for asked in changes:
            if asked.before is not None or asked.after is not None:
                change = _as_code(_as_read(asked))
                kind = kind_of(change, self.root, checkers.covers, is_by_hand)
                self.files.append((Difference(confined(change, self.root)), kind))
        self._changes = {difference.change.path: difference.change for difference, _ in self.files}
        self.paths = tuple(self._changes)
        # The files that only a grammar reads, each with the cause if its language has a checker.
        self.syntax_only = {
            each.change.path: checkers.why_unavailable(each.change.path)
            for each in self.treated(FileKind.SYNTAX)
        }
        self.shown = self.treated(FileKind.CHECKED, FileKind.GENERATED)  # To the checkers.
        self.others = [each.change for each in self.treated(FileKind.UNCHECKED, FileKind.SYNTAX)]
        self.waived: list[Finding] = []
        self._secrets = {each.change.path for each in self.treated(FileKind.SECRET)}

    def treated(self, *wanted: FileKind) -> list[Difference]:
        return [difference for difference, kind in self.files if kind in wanted]

    async def assess(self, scope: Scope, *, trusts_checker: bool = False) -> Assessment:
        """What the checkers, or else the grammars, say about it."""
        result = await assess(
            self._checkers, self.shown, scope, others=self.others, trusts_checker=trusts_checker
        )
        generated = {each.change.path for each in self.treated(FileKind.GENERATED)}
        result.new = [finding for finding in result.new if finding.place.path not in generated]
        result.failures = {p: why for p, why in result.failures.items() if p not in generated}
        for error in new_syntax_errors(self.treated(FileKind.SYNTAX)):
            result.new.append(error)
            result.grades[error] = Graded(error, Grade.COUNTS)
        return result

    @cached_property
    def id(self) -> str:
        content = [
            (self._name(path), self._name(change.old_path), change.before, change.after)
            for path, change in sorted(self._changes.items())
        ]
        return self._approvals.digest(content, is_secret=bool(self._secrets))

    def waivers_for(self, findings: Iterable[Finding]) -> list[str]:
        """What an approval must go on excusing once the proposal is written."""
        return [] if self._is_written else [self._waiver(finding) for finding in findings]

    def unwaived(self, findings: list[Finding], waivers: Counter[str]) -> list[Finding]:
        """Each waiver excuses one finding, and is then taken from `waivers`."""
        if not findings or not waivers or not self._is_written:
            return findings
        kept = []
        for finding in findings:
            if waivers[waiver := self._waiver(finding)] > 0:
                waivers[waiver] -= 1
                self.waived.append(finding)
            else:
                kept.append(finding)
        return kept

    @cached_property
    def _is_written(self) -> bool:
        return all(map(_is_on_disk, self._changes.values()))

    def _waiver(self, finding: Finding) -> str:
        """It is for one line's text, or for a whole file's where the finding has no line."""
        path, text = finding.place.path, finding.place.source_line.strip()
        if not text and path in self._changes:
            text = with_lf(self._changes[path].after or "")
        content = (self._name(path), finding.code, finding.message, text)
        return self._approvals.digest(content, is_secret=path in self._secrets)

    def _name(self, path: Path) -> str:
        return display_path(path, self.root)


def _as_read(change: FileChange) -> FileChange:
    """The change as it would be read from the disk: without a BOM, and within the size limit."""
    after = change.after and change.after.removeprefix("\ufeff")
    if len((after or "").encode(errors="replace")) <= size_limit(change.path):
        unreadable = change.unreadable or why_python_refuses(after or "", change.path)
        return replace(change, after=after, unreadable=unreadable)
    return replace(change, unreadable=too_large(Path(change.path.name)))


def _as_code(change: FileChange) -> FileChange:
    """The change as checkers know it: a script by its first line, a notebook by its cells."""
    note_text(change.old_path, change.before)
    note_text(change.path, change.after)
    return as_script(change)


def _is_on_disk(change: FileChange) -> bool:
    if change.after is None or not change.path.exists():
        return change.after is None and not change.path.exists()
    try:
        return with_lf(cached_text(change.path) or "") == with_lf(change.after)
    except InputError:
        return bool(change.unreadable)
