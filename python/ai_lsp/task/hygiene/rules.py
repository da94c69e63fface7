"""Applies every rule of hygiene to a diff."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Place
from ai_lsp.domain.positions import LINE_END
from ai_lsp.languages import test_layout
from ai_lsp.languages.toolchain import gathered
from ai_lsp.system.privacy import why_private
from ai_lsp.task.assignment import Assignment, Mode
from ai_lsp.task.hygiene import code, paths
from ai_lsp.task.hygiene.assertions import lost_assertions
from ai_lsp.task.testing.plan import TestPlan
from ai_lsp.task.wording import one_line

_FIXTURES = gathered(lambda each: each.fixture_files)
_EDITABLE_CONFIGURATION = gathered(lambda each: each.editable_configuration, "makefile")


class Hygiene:
    """Finds objections to changes below `root`, where a rename is a deletion and a new file.

    `named_errors` are those that the goal asks to have mended, with paths relative to the root.
    A test file that has one is open to a repair as it would be to a feature.
    """

    def __init__(
        self,
        assignment: Assignment,
        root: Path,
        plan: TestPlan | None,
        named_errors: Sequence[Place] = (),
    ) -> None:
        self._assignment, self._root, self._plan = assignment, root, plan
        self._named_errors = named_errors
        self._is_repair = assignment.mode is Mode.REPAIR

    def objections(self, changes: Sequence[FileChange]) -> list[str]:
        found = []
        for change in changes:
            forbidden = self.why_forbidden(change.path, change.after or change.before or "")
            causes = [forbidden] if forbidden else self._on_content(change, changes)
            found += [f"{self._name(change.path)}: {cause}" for cause in causes]
        return found or list(self._on_size(changes))

    def why_forbidden(self, path: Path, text: str = "") -> str | None:
        """Why this file takes no change at all."""
        if why_private(path, self._root, self._assignment.settings.exclude, text):
            return "a secret or excluded file is never changed."
        name = self._name(path)
        if cause := paths.why_untouchable(name, self._assignment):
            return cause
        if self._is_repair and self.is_test(path) and not self._errors_in(path):
            return "a repair changes no test. Mend the code that is tested."
        if self._steers_tests(path):
            return "the tests' configuration is not yours to change."
        return None

    def is_test(self, path: Path) -> bool:
        return path.name in _FIXTURES or test_layout.is_test_file(self._name(path))

    @property
    def open_tests(self) -> list[str]:
        """The test files that a repair may change."""
        paths = {place.path for place in self._named_errors}
        return sorted(path.as_posix() for path in paths if self.is_test(self._root / path))

    def tests_of(self, changes: Sequence[FileChange]) -> list[FileChange]:
        """The part of the change that only tests the rest."""
        return [
            each if self.is_test(each.path) else code.only_tests(each)
            for each in changes
            if self.is_test(each.path) or code.changes_inline_tests(each)
        ]

    def code_of(self, changes: Sequence[FileChange]) -> list[FileChange]:
        """The change with the tests as they were."""
        return [code.only_code(each) for each in changes if not self.is_test(each.path)]

    def _on_content(self, change: FileChange, changes: Sequence[FileChange]) -> Iterator[str]:
        if change.unreadable:
            yield "only text files can be changed."
            return
        changed = [self._name(each.path) for each in changes]
        if cause := paths.why_not_lockfile(self._name(change.path), changed, self._assignment):
            yield cause
        yield from (f"take out `{call}`." for call in code.added(code.DEBUGGER, change))
        if paths.is_manifest(change.path) and (self._plan or self._is_repair):
            yield from (
                f"`{key}` steers the tests or checks, and is not yours to change."
                for key in paths.changed_runner_keys(change)
            )
        if self.is_test(change.path) or code.inline_tests(change.before):
            yield from self._on_tests(change)
        else:
            yield from (
                f"code must not know of the test runner (`{one_line(use)}`)."
                for use in code.added(code.RUNNER, change)
            )

    def _on_tests(self, change: FileChange) -> Iterator[str]:
        if change.after is None:
            yield "tests are never deleted or moved."
            return
        if self._is_repair and code.changes_inline_tests(change):
            yield "a repair changes no test. Mend the code that is tested."
        for mark in code.added(code.SKIP, change):
            yield f"tests are never skipped (`{one_line(mark)}`)."
        for hook in code.added(code.RUNNER_HOOK, change):
            yield f"`{hook}` steers the test runner."
        if not self.is_test(change.path):
            before, after = code.inline_tests(change.before), code.inline_tests(change.after)
            change = FileChange(change.path, before, after)
        for assertion in lost_assertions(change, self._errors_in(change.path)):
            yield f"tests are never weakened: keep `{one_line(assertion)}` as it runs now."

    def _on_size(self, changes: Sequence[FileChange]) -> Iterator[str]:
        caps = self._assignment.caps
        if len(changes) > caps.files:
            yield f"{len(changes)} files would be changed; max_files_changed is {caps.files}."
        lines = sum(_lines_changed(each) for each in changes if not paths.is_lockfile(each.path))
        if lines > caps.lines:
            yield f"{lines} lines would be added or removed; max_lines_changed is {caps.lines}."

    def _steers_tests(self, path: Path) -> bool:
        """Whether the file does nothing else. Manifests and fixtures are judged by content."""
        if paths.is_manifest(path) or path.name.lower() in _EDITABLE_CONFIGURATION:
            return False
        if self._plan is None:  # A feature may bring a project its first tests.
            return self._is_repair and test_layout.is_test_configuration(self._name(path))
        is_named_test = self.is_test(path) and not test_layout.is_test_configuration(
            self._name(path)
        )
        return self._plan.is_test_configuration(self._name(path)) and not is_named_test

    def _errors_in(self, path: Path) -> list[Place]:
        return [place for place in self._named_errors if self._root / place.path == path]

    def _name(self, path: Path) -> PurePosixPath:
        return PurePosixPath(path.relative_to(self._root).as_posix())


def _lines_changed(change: FileChange) -> int:
    """How many lines are added, plus how many are removed."""
    if not change.before or not change.after:
        text = change.before or change.after or ""
        lines = LINE_END.split(text)
        return len(lines) if lines[-1] else len(lines) - 1
    return sum(len(hunk.old) + len(hunk.new) for hunk in Difference(change).hunks)
