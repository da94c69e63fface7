"""Finds a project's tests, runs them, and reads each one's result.

Results come from reporters inside the runners, through files: nothing that a test prints counts.
"""

import contextlib
import posixpath
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from ai_lsp.settings.schema import TaskPermissions
from ai_lsp.task.buildpacks import layout
from ai_lsp.task.buildpacks.instruments import instrument
from ai_lsp.task.buildpacks.needs import unmet_need
from ai_lsp.task.buildpacks.results import TestRun, read_reports
from ai_lsp.task.buildpacks.table import Suite, suites_of
from ai_lsp.task.commands import Command, RefusedCommand, parse_command
from ai_lsp.task.copy import WorkCopy
from ai_lsp.task.sandbox import Sandbox
from ai_lsp.task.threads import blocking

__all__ = ["TestPlan", "TestRun", "detect"]


def detect(copy: WorkCopy, permissions: TaskPermissions) -> "TestPlan | None":
    """None for a project without tests. It runs nothing of the project's."""
    if permissions.test_command.strip():
        return TestPlan((Suite(Command(tuple(parse_command(permissions.test_command)))),))
    suites = tuple(suites_of(copy))
    return TestPlan(suites) if suites else None


@dataclass(frozen=True)
class TestPlan:
    __test__ = False

    suites: tuple[Suite, ...]

    def is_test_configuration(self, name: PurePath) -> bool:
        """Whether the file can decide which tests run, and how. Manifests can."""
        path, commands = Path(name), [suite.command for suite in self.suites]
        starts = (at for at in (Path(), *(c.folder for c in commands)) if path.is_relative_to(at))
        is_named = any(path == each.folder / word for each in commands for word in each.argv)
        return is_named or any(layout.is_test_configuration(path.relative_to(at)) for at in starts)

    async def run(self, sandbox: Sandbox) -> TestRun:
        """Runs every suite on the start plus the patch, and leaves no trace in the copy."""
        stack = contextlib.ExitStack()
        try:
            await blocking(lambda: stack.enter_context(sandbox.copy.pristine()))
            return _joined([await _run(suite, sandbox) for suite in self.suites])
        finally:
            await blocking(stack.close)


async def _run(suite: Suite, sandbox: Sandbox) -> TestRun:
    argv, folder = suite.command
    sandbox = sandbox.within(folder)
    check = f"{folder.as_posix()}/({shlex.join(argv)})".removeprefix("./")
    try:
        result = await sandbox.run_tests(*instrument(argv, sandbox))
    except RefusedCommand as refusal:
        advice = f"{suite.command} cannot run: {refusal} Install it, or set `test_command`."
        return TestRun({check: "failed"}, advice, completed=False, unmet_need=advice)
    report = read_reports(sandbox.reports, sandbox.folder)
    results = {_below(folder, test): outcome for test, outcome in report.results.items()}
    if not report.has_started and not suite.must_report:
        results[check] = "failed" if result.status else "passed"
        completed = not result.timed_out
    else:
        completed = report.has_started and report.has_finished and not result.timed_out
        # A failure that no test owns, such as a build's, must not go unseen.
        is_unexplained = "failed" not in results.values() or " [build failed]" in result.output
        if not completed or (result.status and is_unexplained):
            results[check] = "failed"
    output = result.output.replace(f"{sandbox.copy.root}/", "")
    need = unmet_need(output, report.ports, sandbox) if "failed" in results.values() else None
    need = need and f"{suite.command} fails. {need}"
    return TestRun(results, f"$ {suite.command}\n{output}", completed, need)


def _below(folder: Path, test: str) -> str:
    file, *inner = test.split("::")
    return "::".join([posixpath.normpath(f"{folder.as_posix()}/{file}"), *inner])


def _joined(runs: Sequence[TestRun]) -> TestRun:
    return TestRun(
        {name: outcome for run in runs for name, outcome in run.results.items()},
        "\n".join(run.output for run in runs),
        all(run.completed for run in runs),
        next((run.unmet_need for run in runs if run.unmet_need), None),
    )
