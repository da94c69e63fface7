"""How the project stands before the work, and what of that the goal asks to have mended."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.findings import Finding, Place
from ai_lsp.system.privacy import why_private
from ai_lsp.task.assignment import Assignment, Mode
from ai_lsp.task.checkout import Checkout
from ai_lsp.task.commands import RefusedCommand
from ai_lsp.task.outcome import BailoutError
from ai_lsp.task.testing.results import with_result
from ai_lsp.task.threads import blocking
from ai_lsp.task.verification.evaluator import Evaluator, Measurement

_PLACE = re.compile(r"(\.\w+)(?::|,? line |\()(\d+)")


@dataclass(frozen=True)
class Baseline:
    """The state before the work, which must make `wanted_tests` pass and `wanted_errors` go."""

    measured: Measurement
    wanted_tests: tuple[str, ...]
    wanted_errors: tuple[Finding, ...]

    def error_places(self, root: Path) -> list[Place]:
        """The wanted errors' places, relative to `root`, which is the clean copy's."""
        places = (error.place for error in self.wanted_errors)
        return [replace(place, path=place.path.relative_to(root)) for place in places]


async def take_baseline(
    assignment: Assignment, evaluator: Evaluator, checkout: Checkout
) -> Baseline:
    """Runs the tests in the model's copy, which so learns what files they write themselves."""
    try:
        measured = await Evaluator(assignment, checkout).measure([])
    except RefusedCommand as refusal:
        raise BailoutError(
            f"One of verify_cmds cannot run: {refusal} "
            "The project's `commands` in your setting task_permissions allow more programs."
        ) from refusal
    if measured.tests and measured.tests.unmet_need:
        raise BailoutError(measured.tests.unmet_need)
    await blocking(lambda: checkout.sandbox.share_builds(evaluator.checkout.sandbox))
    errors = await _named_errors(assignment, evaluator) if assignment.mode is Mode.REPAIR else []
    failing = with_result(measured.tests, "failed")
    # The file of an error is named for that error's sake, not for its tests'.
    goal = assignment.goal
    for error in errors:
        goal = goal.replace(error.place.path.name, "")
    wanted = named_tests(failing, replace(assignment, goal=goal))
    if assignment.mode is Mode.REPAIR and not wanted and not errors:
        wanted = failing
    return Baseline(measured, tuple(wanted), tuple(errors))


def named_tests(tests: list[str], assignment: Assignment) -> list[str]:
    return [test for test in tests if _is_named(test, assignment)]


def _is_named(test: str, assignment: Assignment) -> bool:
    """Whether the goal names the test, or its file without going on to one of its tests."""
    file, *inner = test.split("::")
    title = (inner or [file])[-1].partition("[")[0]
    is_distinct = " " in title or bool(re.match(r"[Tt]est[^s]", title))
    if (is_distinct and assignment.mentions(title)) or assignment.mentions(test):
        return True
    name = Path(file).name
    return assignment.mentions(name) and "test" in name and f"{name}::" not in assignment.goal


async def _named_errors(assignment: Assignment, evaluator: Evaluator) -> list[Finding]:
    """The errors at a FILE:LINE of the goal. If it quotes some of them, only those."""
    places = set(_places(assignment, evaluator.checkout.root))
    errors = await evaluator.errors([], {path for path, _ in places}) if places else []
    errors = [error for error in errors if (error.place.path, error.place.line) in places]
    quoted = [error for error in errors if error.message.partition("\n")[0] in assignment.goal]
    return quoted or errors


def _places(assignment: Assignment, root: Path) -> Iterator[tuple[Path, int]]:
    for match in _PLACE.finditer(assignment.goal):
        # A name may have spaces, so each word of the line may be its beginning.
        head = assignment.goal[: match.end(1)].rpartition("\n")[2][-250:]
        for start in re.finditer(r"""(?:^|(?<=[\s"'`(]))(?=\S)""", head):
            path = (assignment.root / head[start.start() :]).resolve()
            if path.is_relative_to(assignment.root) and path.is_file():
                if not why_private(path, assignment.root, assignment.settings.exclude):
                    yield root / path.relative_to(assignment.root), int(match[2])
                break
