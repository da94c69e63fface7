"""The commands that run a project's tests."""

import contextlib
import posixpath
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from ai_lsp.languages import test_layout
from ai_lsp.languages.toolchain import (
    Command,
    Launch,
    Project,
    Suite,
    any_of,
    inner_projects,
    toolchains,
)
from ai_lsp.task.commands import RefusedCommand, program_name
from ai_lsp.task.copy import WorkCopy
from ai_lsp.task.sandbox.environment import named_variables
from ai_lsp.task.sandbox.runner import Sandbox
from ai_lsp.task.testing.needs import unmet_need
from ai_lsp.task.testing.results import TestRun, read_reports
from ai_lsp.task.threads import blocking

_BUILD_FAILURE = any_of(lambda each: each.build_failure)


def detect(copy: WorkCopy, test_command: Command | None) -> "TestPlan | None":
    """The user's command, or else the suites that the files show. It runs none of them."""
    suites = (Suite(test_command),) if test_command else tuple(_suites(copy))
    return TestPlan(suites) if suites else None


@dataclass(frozen=True)
class TestPlan:
    __test__ = False

    suites: tuple[Suite, ...]

    def is_test_configuration(self, name: PurePath) -> bool:
        """Whether the file can decide which tests run, and how. Manifests can."""
        path, commands = Path(name), [suite.command for suite in self.suites]
        if any(path == each.folder / word for each in commands for word in each.argv):
            return True
        folders = filter(path.is_relative_to, (Path(), *(each.folder for each in commands)))
        return any(test_layout.is_test_configuration(path.relative_to(at)) for at in folders)

    async def run(self, sandbox: Sandbox) -> TestRun:
        """Runs every suite on the start plus the patch, and leaves no trace in the copy."""
        stack = contextlib.ExitStack()
        try:
            await blocking(lambda: stack.enter_context(sandbox.copy.pristine()))
            return _joined([await _run(suite, sandbox) for suite in self.suites])
        finally:
            await blocking(stack.close)


def _suites(copy: WorkCopy) -> Iterator[Suite]:
    files = [path.relative_to(copy.root) for path in copy.files()]
    for toolchain in toolchains():
        folders = inner_projects(copy.root, files, toolchain.is_project, nests=toolchain.nests)
        for folder, own in _by_owner(files, folders).items():
            inner = [each.relative_to(folder) for each in folders if folder in each.parents]
            environment = copy.environments(folder).get(toolchain)
            project = Project(copy.top, copy.root / folder, folder, own, inner, environment)
            yield from toolchain.suites(project)


def _by_owner(files: list[Path], folders: Sequence[Path]) -> dict[Path, list[Path]]:
    if not folders:
        return {Path(): files}
    owned: dict[Path, list[Path]] = {folder: [] for folder in (Path(), *folders)}
    for file in files:
        owner = next(folder for folder in file.parents if folder in owned)
        owned[owner].append(file.relative_to(owner))
    return owned


def _with_reporters(argv: Sequence[str], sandbox: Sandbox) -> tuple[list[str], dict[str, str]]:
    """The command and the variables that get a reporter into whichever runner it starts."""
    program, *arguments = argv
    named = named_variables(sandbox.copy, sandbox.permissions)
    variables = {"AI_LSP_REPORTS": str(sandbox.reports), "AI_LSP_ROOT": str(sandbox.folder)}
    for toolchain in toolchains():
        arguments = toolchain.with_reporter(program_name(program), arguments)
        launch = Launch(argv, sandbox.folder, named, sandbox.environments.get(toolchain))
        variables.update(toolchain.reporter_variables(launch))
    return [program, *arguments], variables


async def _run(suite: Suite, sandbox: Sandbox) -> TestRun:
    argv, folder = suite.command
    sandbox = sandbox.within(folder)
    check = f"{folder.as_posix()}/({shlex.join(argv)})".removeprefix("./")
    try:
        result = await sandbox.run_tests(*_with_reporters(argv, sandbox))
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
        is_unexplained = "failed" not in results.values() or _BUILD_FAILURE.search(result.output)
        if not completed or (result.status and is_unexplained):
            results[check] = "failed"
    output = result.output.replace(f"{sandbox.copy.root}/", "")
    need = None
    if "failed" in results.values() and (cause := unmet_need(output, report.ports, sandbox)):
        need = f"{suite.command} fails. {cause}"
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
