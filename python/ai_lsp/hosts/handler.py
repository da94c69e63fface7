"""Answers the hooks of an agent's turn: judges each edit, and the whole change at the stop."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

from ai_lsp.changes.replacement import MismatchError
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.domain.verdicts import ReasonCode, Status
from ai_lsp.gate.file_kinds import is_prose
from ai_lsp.gate.formats.text import describe, describe_findings
from ai_lsp.gate.journal import Journal
from ai_lsp.gate.report import FileStatus, Forward, Report, Stage
from ai_lsp.gate.warm import WarmGate
from ai_lsp.hosts import safeguards
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.edits import locate, preview, targets, texts_before
from ai_lsp.hosts.events import REFUSED_STOP, Answer, HookCall, HookEvent
from ai_lsp.hosts.judge import Judge, relative_name
from ai_lsp.hosts.look_ahead import LookAhead
from ai_lsp.hosts.repairs import note_on_repairs
from ai_lsp.hosts.tracking.blob_store import content_of
from ai_lsp.hosts.tracking.sessions import Session, Sessions
from ai_lsp.hosts.tracking.turn_changes import TurnChanges
from ai_lsp.languages.checking import covers
from ai_lsp.settings.schema import Settings
from ai_lsp.system.workspace import display_path

MAX_REFUSED_STOPS = 3

_MAX_CHARACTERS = 9000  # Claude Code moves a longer text out of the model's sight.
_LAST_REFUSAL = "\nIf you cannot mend it, tell the user what is still broken."
_TESTS_LEAD = "AI LSP: this turn wrote only tests. They fail until this code is written:"
_CAVEATS = (ReasonCode.PARTLY_CHECKED, ReasonCode.NOT_CHECKED, ReasonCode.UNVERIFIED_PACKAGE)
_STOP_ALLOWED = (
    f"AI LSP let the agent stop after {MAX_REFUSED_STOPS} refusals. This is still broken:"
)
_FOUND_MEANWHILE = "AI LSP: before this call, your edits had also left these errors to mend:"
_NOT_SEEN = "AI LSP did not see this turn begin, so it cannot check it. Run `ai-lsp verify`."
_BY_OTHERS = "AI LSP did not check what changed outside the agent's edits and commands:"
_MAX_NAMED = 5

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class HookHandler:
    def __init__(self, root: Path, folder: Path, warm: WarmGate) -> None:
        self._root, self._warm = root, warm
        self._judge = Judge(root, warm)
        self._look_ahead = LookAhead(warm)
        self._journal = Journal(root)
        self._sessions = Sessions(folder)
        self._turn = TurnChanges(root, folder)
        self._storage_lock = asyncio.Lock()
        self._has_pruned = False
        self._contents_before: dict[tuple[str, str], bytes | None] = {}

    async def answer(self, call: HookCall) -> Answer:
        start = relative_name(Path(call.folder), self._root) or "."
        session = self._sessions.get(call.host, call.session, start)
        try:
            if call.event is HookEvent.STOP and not session.found:
                return Answer(notice=_NOT_SEEN)
            if call.event is HookEvent.AFTER_TOOL and not session.found:
                self._guess_contents_before(call, session)
            await self._in_thread(self._begin_turn_if_due, call, session)
            self._note_reads(call, session)
            match call.event:
                case HookEvent.BEFORE_TOOL:
                    return await self._before_tool(call, session)
                case HookEvent.AFTER_TOOL:
                    errors = self._look_ahead.take_errors(session.key)
                    return self._with_errors(await self._after_tool(call, session), errors)
                case HookEvent.PROMPT if not call.is_follow_up:
                    await self._warm_up(session)
                    return Answer()
                case HookEvent.STOP:
                    return await self._stop(call, session)
                case _:
                    return Answer()
        finally:
            await self._in_thread(self._sessions.save, session)

    def _begin_turn_if_due(self, call: HookCall, session: Session) -> None:
        """Begins a turn at a prompt, or at the first sign of work if the prompt was missed."""
        if not self._has_pruned:
            self._turn.prune(self._sessions.all())
            self._has_pruned = True
        is_prompt = call.event is HookEvent.PROMPT and not call.is_follow_up
        has_written = call.event is HookEvent.STOP or (
            call.event is HookEvent.AFTER_TOOL and not call.action.reads
        )
        if is_prompt:
            session.refused_stops = 0
        if is_prompt or not session.found or not (session.is_working or has_written):
            self._turn.begin_turn(session)
        session.is_working = True

    def _guess_contents_before(self, call: HookCall, session: Session) -> None:
        """Works back from a write that is the first we hear of a newly connected agent."""
        for path, text in texts_before(call.action.edits, Path(call.folder)).items():
            for name in self._names([path]):
                content = None if text is None else text.encode(errors="replace")
                self._contents_before[session.key, name] = content

    def _note_reads(self, call: HookCall, session: Session) -> None:
        paths = [locate(name, Path(call.folder)) for name in call.action.reads]
        session.read = list(dict.fromkeys([*session.read, *self._names(paths)]))

    async def _before_tool(self, call: HookCall, session: Session) -> Answer:
        if objection := safeguards.objection_to_command(call.action.command):
            return Answer(refusal=objection)
        paths = targets(call.action.edits, Path(call.folder))
        answer = await self._before_edits(call, session, paths) if paths else Answer()
        if call.action.command and not answer.refusal:
            await self._in_thread(self._turn.begin_command, session, call.action.command)
        return answer

    async def _before_edits(self, call: HookCall, session: Session, paths: list[Path]) -> Answer:
        await self._in_thread(self._turn.track, session, self._names(paths))
        contents = {(session.key, n): content_of(self._root / n) for n in self._names(paths)}
        try:
            changes = preview(call.action.edits, Path(call.folder))
        except MismatchError as mismatch:
            if guarded := next(filter(self._needs_exact_edit, paths), None):
                return Answer(f"HOLD: {mismatch} {guarded.name} takes only exact edits.")
            changes = []
        if changes:
            settings = await self._in_thread(self._turn.settings, session, changes)
            weakening = list(safeguards.objections_to_changes(changes, self._root))
            objections = [*weakening, *self._blind_writes(call, session, changes, settings)]
            report = await self._judge.judge(changes, Stage.BEFORE_STEP, settings, objections)
            self._journal.record(report, HOSTS[call.host].title, changes, settings.exclude)
            if report.verdict.held:
                return Answer(
                    f"AI LSP refused this edit. Nothing was written.\n{self._describe(report)}"
                )
            if weakening:  # A person approved it, so the stop must not object.
                safeguards.allow(session.safeguards, changes, self._root)
        await self._in_thread(self._turn.expect_edit, session, self._names(paths))
        self._contents_before |= contents
        return Answer()

    async def _after_tool(self, call: HookCall, session: Session) -> Answer:
        paths = targets(call.action.edits, Path(call.folder))
        names, seen = self._names(paths), self._contents_before
        before = {n: seen.pop((session.key, n)) for n in names if (session.key, n) in seen}
        changes = await self._in_thread(self._turn.record_edit, session, before, names)
        if call.action.command:
            await self._in_thread(self._turn.end_command, session, call.action.command)
        if paths and not names:
            return Answer(advice=f"AI LSP: UNCHECKED: {paths[0]} is outside the workspace.")
        if not changes:
            return Answer()
        session.read += self._names([change.path for change in changes if change.before is None])
        settings = await self._in_thread(self._turn.settings, session, changes)
        report = await self._judge.judge(changes, Stage.STEP, settings, spends_approval=False)
        told = (*report.verdict.findings, *report.debts)
        inside = [change for change in changes if change.path in report.files]
        self._look_ahead.after_step(session.key, inside, told, settings)
        if report.verdict.held or report.debts or not self._is_recorded(report):
            self._journal.record(report, HOSTS[call.host].title, changes, settings.exclude)
        if report.verdict.held:
            return Answer(advice=f"AI LSP: this edit is already on disk.\n{self._describe(report)}")
        has_callers = any(c.references for probes in report.probes for c in probes.contracts)
        if report.debts or has_callers or report.is_approved or _caveats(report):
            repairs = await note_on_repairs(self._root, self._warm, settings, report.debts)
            return Answer(advice=f"AI LSP: {self._describe(report, brief=True)}{repairs}")
        return Answer()

    async def _warm_up(self, session: Session) -> None:
        with suppress(AiLspError):  # Broken settings are reported with the first edit.
            settings = await self._in_thread(self._turn.settings, session, [])
            self._look_ahead.begin_turn(session.key, settings)

    def _with_errors(self, answer: Answer, errors: Sequence[Finding]) -> Answer:
        if not errors:
            return answer
        news = f"{_FOUND_MEANWHILE}\n{describe_findings(errors, self._root)}"
        return answer._replace(advice=f"{answer.advice}\n{news}".strip()[:_MAX_CHARACTERS])

    async def _stop(self, call: HookCall, session: Session) -> Answer:
        self._look_ahead.end_turn(session.key)
        try:
            report = await self._judge_turn(call, session)
            problems = self._describe(report) if report and report.verdict.held else ""
        except AiLspError as error:
            report, problems = None, f"HOLD: It cannot be checked. {error}"
        if problems and session.refused_stops < MAX_REFUSED_STOPS:
            session.refused_stops += 1
            is_last = session.refused_stops == MAX_REFUSED_STOPS
            return Answer(refusal=f"{REFUSED_STOP}\n{problems}{_LAST_REFUSAL if is_last else ''}")
        notices = [f"{_STOP_ALLOWED}\n{problems}"] if problems else []
        if report and report.debts and not problems:
            notices.append(f"{_TESTS_LEAD}\n{describe_findings(report.debts, self._root)}")
        if report and (caveats := _caveats(report)):
            notices.append(f"AI LSP: {report.verdict.status}. {' '.join(caveats)}")
        if others := sorted(set(session.by_others) - session.written.keys()):
            more = f" and {len(others) - _MAX_NAMED} more" if len(others) > _MAX_NAMED else ""
            notices.append(f"{_BY_OTHERS} {', '.join(others[:_MAX_NAMED])}{more}.")
        await self._in_thread(self._turn.end_turn, session)
        return Answer(notice="\n".join(notices))

    async def _judge_turn(self, call: HookCall, session: Session) -> Report | None:
        """The report on the turn's whole change, if it made any."""
        changes = await self._in_thread(self._turn.changes, session)
        objections = safeguards.objections_since(session.safeguards, self._root)
        if not changes and not objections:
            return None
        settings = await self._in_thread(self._turn.settings, session, changes)
        report = await self._judge.judge(
            changes, Stage.FINISHED, settings, objections, forward=Forward.IN_TESTS_TOO
        )
        self._journal.record(report, HOSTS[call.host].title, changes, settings.exclude)
        return report

    def _blind_writes(
        self, call: HookCall, session: Session, changes: list[FileChange], settings: Settings
    ) -> Iterator[str]:
        """Objects to overwriting an unread file, where no checker would notice what is lost."""
        whole = [edit for edit in call.action.edits if edit.kind == "write" and not edit.cell]
        paths = targets(whole, Path(call.folder)) if HOSTS[call.host].reports_reads else []
        for path in (change.path for change in changes if change.before is not None):
            name = relative_name(path, self._root)
            is_unseen = path in paths and name and name not in session.read
            if is_unseen and not covers(path, settings) and path.stat().st_size:
                yield (
                    f"{display_path(path, self._root)} has no checker and was never read. "
                    "Read it before you overwrite it."
                )

    def _needs_exact_edit(self, path: Path) -> bool:
        """Whether a check after the write would come too late."""
        is_secret = is_secret_file(Path(relative_name(path, self._root) or ""))
        return is_secret or safeguards.is_guarded(path, self._root)

    def _is_recorded(self, report: Report) -> bool:
        passed = (e for e in self._journal.entries() if e.status is not Status.HOLD)
        return any(entry.id == report.change_id for entry in passed)

    def _names(self, paths: Sequence[Path]) -> list[str]:
        return [name for path in paths if (name := relative_name(path, self._root))]

    def _describe(self, report: Report, *, brief: bool = False) -> str:
        text = describe(report, self._root, brief=brief)
        if len(text) > _MAX_CHARACTERS:
            text = describe(report, self._root, brief=True)
        return text[:_MAX_CHARACTERS]

    async def _in_thread(
        self,
        work: Callable[_Arguments, _Result],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        """Runs blocking work on the stored state, one piece at a time."""

        async def run() -> _Result:
            async with self._storage_lock:
                return await asyncio.to_thread(work, *args, **kwargs)

        # A thread cannot be cancelled, so it keeps the lock until it ends.
        return await asyncio.shield(run())


def _caveats(report: Report) -> list[str]:
    """What a change that passed left unread. Prose alone is not worth a word."""
    unread = (path for path, status in report.files.items() if status is not FileStatus.CHECKED)
    codes = set(_CAVEATS) - ({ReasonCode.NOT_CHECKED} if all(map(is_prose, unread)) else set())
    reasons = zip(report.verdict.reasons, report.verdict.codes, strict=True)
    return [reason for reason, code in reasons if code in codes]
