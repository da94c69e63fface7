"""Takes a task through detection, baseline, work and verification. Only the last gives DONE.

The user's tree is only ever read. Any phase may end in BAILOUT, by raising an `AiLspError`.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from pathlib import Path

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.phrases import count, listed
from ai_lsp.models.chat import ChatModel
from ai_lsp.settings.schema import Settings
from ai_lsp.task.artifacts import KEPT_DAYS, Artifacts, remove_expired
from ai_lsp.task.assignment import Assignment, Mode
from ai_lsp.task.checkout import moved, open_checkout
from ai_lsp.task.hygiene.rules import Hygiene
from ai_lsp.task.limits import Quotas
from ai_lsp.task.loop import AgentLoop
from ai_lsp.task.outcome import BailoutError, Outcome, Status
from ai_lsp.task.prompt import briefing, system_prompt
from ai_lsp.task.sandbox.isolation import isolation, why_no_isolation
from ai_lsp.task.session import EditSession
from ai_lsp.task.testing.results import tally
from ai_lsp.task.threads import blocking
from ai_lsp.task.verification.baseline import Baseline, take_baseline
from ai_lsp.task.verification.evaluator import Evaluator
from ai_lsp.task.verification.final import Verifier
from ai_lsp.task.wording import bullets, excerpt, printable

__all__ = ["Mode", "Outcome", "Status", "run_task"]

_WITHOUT_SANDBOX = (
    "The project's tests and the model's commands would run with all your rights: "
    "your files, your keys and the network."
)


async def run_task(
    root: Path,
    goal: str,
    mode: Mode,
    settings: Settings,
    model: ChatModel,
    *,
    on_step: Callable[[str], None],
    allow_unsandboxed: Callable[[str], Awaitable[bool]],
    may_install: Callable[[], bool] = lambda: True,
) -> Outcome:
    """Runs a task to its end. Expected failures are outcomes, and so is being cancelled.

    `allow_unsandboxed` gets a warning to show before anything runs. The caller closes the model.
    """
    assignment = Assignment(root.resolve(), goal, mode, settings)
    task = _Task(assignment, model, on_step, allow_unsandboxed, may_install)
    try:
        async with task.resources, asyncio.timeout(settings.max_minutes * 60):
            return task.end(*await task.run())
    except TimeoutError:
        cause = f"The quota of time is used up (max_minutes is {settings.max_minutes})."
        return task.end(Status.BAILOUT, cause)
    except (AiLspError, OSError) as error:
        return task.end(Status.BAILOUT, str(error))
    except asyncio.CancelledError:
        if current := asyncio.current_task():
            current.uncancel()
        return task.end(Status.CANCELLED, "The task was cancelled.")


class _Task:
    """The phases of one task. Each leaves what the later ones need in its attributes."""

    _evaluator: Evaluator
    _baseline: Baseline
    _session: EditSession

    def __init__(
        self,
        assignment: Assignment,
        model: ChatModel,
        on_step: Callable[[str], None],
        allow_unsandboxed: Callable[[str], Awaitable[bool]],
        may_install: Callable[[], bool],
    ) -> None:
        self.resources = contextlib.AsyncExitStack()
        self._assignment, self._model, self._on_step = assignment, model, on_step
        self._allow_unsandboxed, self._may_install = allow_unsandboxed, may_install
        self._quotas, self._artifacts = Quotas(assignment.settings), Artifacts()
        self._evidence = [f"Goal ({assignment.mode}): {assignment.goal}"]

    async def run(self) -> tuple[Status, str]:
        self._on_step("Copying the project and looking for its tests")
        await self._detect()
        self._on_step("Running the tests before any change")
        await self._take_baseline()
        self._on_step("The model is at work")
        if ending := await self._work():
            return ending
        self._on_step("Verifying the change in a clean copy")
        return await self._verify()

    def end(self, status: Status, summary: str) -> Outcome:
        session = getattr(self, "_session", None)
        changes = (
            moved(session.changes, session.checkout.root, self._assignment.root) if session else []
        )
        if changes and status is not Status.DONE:
            summary += " The work so far is kept as a patch, which is not verified."
        spent = f"Model: {self._model.description}. Spent: {self._quotas.spent}."
        expiry = [f"The patch is kept for {KEPT_DAYS} days."] if changes else []
        ending = "Done" if status is Status.DONE else "Not done"
        paragraphs = [f"{ending}. {summary}", *self._evidence, spent, *expiry]
        evidence = printable("\n\n".join(paragraphs)) + "\n"
        patch_path = self._artifacts.patch_path if changes else None
        evidence_path = self._artifacts.save_evidence(evidence)
        return Outcome(
            status, printable(summary), evidence, tuple(changes), patch_path, evidence_path
        )

    async def _detect(self) -> None:
        assignment, enter = self._assignment, self.resources.enter_async_context
        for patch in await blocking(remove_expired):
            self._note(f"Removed after {KEPT_DAYS} days: {patch}")
        for command in filter(None, (assignment.test_command, *assignment.verify_commands)):
            self._on_step(f"  Your settings ask for {command}")
        isolated = await blocking(isolation)
        clean = await enter(open_checkout(assignment, isolated, self._may_install))
        self._checkout = await enter(open_checkout(assignment, isolated, self._may_install))
        if isolated is None:
            warning = f"{why_no_isolation()} {_WITHOUT_SANDBOX}"
            if not await self._allow_unsandboxed(warning):
                raise BailoutError(f"Nothing was run. {warning}")
            self._evidence.append("Commands ran without a sandbox, as you allowed.")
        self._evaluator = Evaluator(assignment, clean)

    async def _take_baseline(self) -> None:
        self._baseline = await take_baseline(self._assignment, self._evaluator, self._checkout)
        self._note(f"Tests before the change: {tally(self._baseline.measured.tests)}.")
        self._on_step(f"For {KEPT_DAYS} days, each edit is saved in {self._artifacts.patch_path}")

    async def _work(self) -> tuple[Status, str] | None:
        assignment, checkout = self._assignment, self._checkout
        errors = self._baseline.error_places(self._evaluator.checkout.root)
        hygiene = Hygiene(assignment, checkout.root, self._evaluator.plan, errors)
        self._session = EditSession(checkout, hygiene, self._artifacts)
        loop = AgentLoop(
            self._model, self._session, self._quotas, self._mends_errors, self._on_step
        )
        claim = await loop.run(
            system_prompt(assignment, checkout.sandbox.allowed_commands, hygiene.open_tests),
            briefing(assignment, self._evaluator.checkout, self._evaluator.plan, self._baseline),
        )
        account = excerpt(claim.summary.strip(), 2_000)
        self._evidence.append(f"In the model's own words, which prove nothing: {account}")
        if claim.completion_status == "complete":
            return None
        return Status(claim.completion_status), f'The model stopped, and says: "{account}"'

    async def _verify(self) -> tuple[Status, str]:
        verifier = self._verifier()
        still_failing = await verifier.verify(self._session.checks)
        await self._evaluator.stage(verifier.changes)
        self._artifacts.save_patch(await blocking(self._evaluator.checkout.copy.patch))
        summary = f"The change to {count(verifier.changes, 'file')} is verified."
        if still_failing:
            self._note(f"Still failing, as before the change:\n{bullets(still_failing)}")
            summary += (
                f" Still failing as before, and not named in the goal: {listed(still_failing)}."
            )
        return Status.DONE, summary

    async def _mends_errors(self) -> bool:
        return bool(await self._verifier().mended_errors())

    def _verifier(self) -> Verifier:
        changes = moved(self._session.changes, self._checkout.root, self._evaluator.checkout.root)
        return Verifier(self._assignment, self._evaluator, self._baseline, changes, self._note)

    def _note(self, paragraph: str) -> None:
        self._evidence.append(self._evaluator.checkout.without_root(paragraph))
        self._on_step(printable(paragraph.partition("\n")[0].removesuffix(":")))
