"""Answers each event of an agent's turn."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import ParamSpec, TypeVar

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.journal import Journal
from ai_lsp.gate.report import Report, Stage
from ai_lsp.gate.warm import WarmGate
from ai_lsp.hosts.adapters import HOSTS
from ai_lsp.hosts.contract import safeguards
from ai_lsp.hosts.contract.archive import content_of
from ai_lsp.hosts.contract.judge import Judge, name_below
from ai_lsp.hosts.contract.ledger import Ledger
from ai_lsp.hosts.contract.sessions import Session, Sessions
from ai_lsp.hosts.editing.patches import MismatchError
from ai_lsp.hosts.editing.rebuild import locate, rebuild, targets, undone
from ai_lsp.hosts.events import REFUSED_STOP, Answer, Event, Moment
from ai_lsp.languages.servers import covers
from ai_lsp.settings.schema import Settings
from ai_lsp.system.workspace import display_path

MAX_REFUSED_STOPS = 3

_MAX_CHARACTERS = 9000  # Claude Code moves a longer text out of the model's sight.
_LAST_REFUSAL = "\nIf you cannot mend it, tell the user what is still broken."
_LET_GO = f"AI LSP let the agent stop after {MAX_REFUSED_STOPS} refusals. This is still broken:"
_NOT_SEEN = "AI LSP did not see this turn begin, so it cannot check it. Run `ai-lsp verify`."

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Referee:
    def __init__(self, root: Path, folder: Path, warm: WarmGate) -> None:
        self._root, self._judge, self._journal = root, Judge(root, warm), Journal(root)
        self._sessions, self._ledger = Sessions(folder), Ledger(root, folder)
        self._ledger_lock = asyncio.Lock()
        self._is_tidy = False
        self._contents_before: dict[tuple[str, str], bytes | None] = {}

    async def answer(self, event: Event) -> Answer:
        start = name_below(Path(event.folder), self._root) or "."
        session = self._sessions.get(event.host, event.session, start)
        try:
            if event.moment is Moment.STOP and not session.found:
                return Answer(notice=_NOT_SEEN)
            if event.moment is Moment.AFTER_TOOL and not session.found:
                self._guess_contents_before(event, session)
            await self._in_ledger(self._keep_up, event, session)
            self._note_reads(event, session)
            if event.moment is Moment.BEFORE_TOOL:
                return await self._before_tool(event, session)
            if event.moment is Moment.AFTER_TOOL:
                return await self._after_tool(event, session)
            return await self._stop(event, session) if event.moment is Moment.STOP else Answer()
        finally:
            await self._in_ledger(self._sessions.save, session)

    def _keep_up(self, event: Event, session: Session) -> None:
        """Begins a turn at a prompt, or at the first sign of work if the prompt was missed."""
        if not self._is_tidy:
            self._ledger.forget_all_but(self._sessions.all())
            self._is_tidy = True
        is_prompt = event.moment is Moment.PROMPT and not event.is_follow_up
        has_written = event.moment is Moment.STOP or (
            event.moment is Moment.AFTER_TOOL and not event.action.reads
        )
        if is_prompt:
            session.refused_stops = 0
        if is_prompt or not session.found or not (session.is_working or has_written):
            self._ledger.begin_turn(session)
        session.is_working = True

    def _guess_contents_before(self, event: Event, session: Session) -> None:
        """For a write that is the first we hear of an agent, as when it was connected at work."""
        for path, text in undone(event.action.edits, Path(event.folder)).items():
            for name in self._names([path]):
                content = None if text is None else text.encode(errors="replace")
                self._contents_before[session.key, name] = content

    def _note_reads(self, event: Event, session: Session) -> None:
        paths = [locate(name, Path(event.folder)) for name in event.action.reads]
        session.read = list(dict.fromkeys([*session.read, *self._names(paths)]))

    async def _before_tool(self, event: Event, session: Session) -> Answer:
        if objection := safeguards.objection_to_command(event.action.command):
            return Answer(refusal=objection)
        if not (paths := targets(event.action.edits, Path(event.folder))):
            return Answer()
        await self._in_ledger(self._ledger.expect, session, self._names(paths))
        contents = {(session.key, n): content_of(self._root / n) for n in self._names(paths)}
        try:
            changes = rebuild(event.action.edits, Path(event.folder))
        except MismatchError as mismatch:
            if delicate := next(filter(self._is_delicate, paths), None):
                return Answer(f"HOLD: {mismatch} {delicate.name} takes only exact edits.")
            changes = []
        if changes:
            settings = await self._in_ledger(self._ledger.settings, session, changes)
            weakening = list(safeguards.objections_to_changes(changes, self._root))
            objections = [*weakening, *self._blind_writes(event, session, changes, settings)]
            report = await self._judge.judge(changes, Stage.STEP, settings, objections)
            self._journal.record(report, HOSTS[event.host].title)
            if report.verdict.held:
                return Answer(
                    f"AI LSP refused this edit. Nothing was written.\n{self._say(report)}"
                )
            if weakening:  # A person approved it, so the stop must not object.
                session.safeguards = {}
        self._contents_before |= contents
        return Answer()

    async def _after_tool(self, event: Event, session: Session) -> Answer:
        paths = targets(event.action.edits, Path(event.folder))
        names, seen = self._names(paths), self._contents_before
        before = {n: seen.pop((session.key, n)) for n in names if (session.key, n) in seen}
        changes = await self._in_ledger(self._ledger.claim, session, before, names)
        if event.action.command:
            await self._in_ledger(self._ledger.claim_all, session)
        if paths and not names:
            return Answer(advice=f"AI LSP: UNCHECKED: {paths[0]} is outside the workspace.")
        if not changes:
            return Answer()
        session.read += self._names([change.path for change in changes if change.before is None])
        settings = await self._in_ledger(self._ledger.settings, session, changes)
        report = await self._judge.judge(changes, Stage.STEP, settings, spends_approval=False)
        if report.verdict.held or not self._is_recorded(report):
            self._journal.record(report, HOSTS[event.host].title)
        if report.verdict.held:
            return Answer(advice=f"AI LSP: this edit is already on disk.\n{self._say(report)}")
        has_callers = any(c.references for probes in report.probes for c in probes.contracts)
        if report.debts or has_callers:
            return Answer(advice=f"AI LSP: {self._say(report, brief=True)}")
        return Answer()

    async def _stop(self, event: Event, session: Session) -> Answer:
        try:
            owed = await self._owed(event, session)
        except AiLspError as error:
            owed = f"HOLD: It cannot be checked. {error}"
        if owed and session.refused_stops < MAX_REFUSED_STOPS:
            session.refused_stops += 1
            is_last = session.refused_stops == MAX_REFUSED_STOPS
            return Answer(refusal=f"{REFUSED_STOP}\n{owed}{_LAST_REFUSAL if is_last else ''}")
        await self._in_ledger(self._ledger.end_turn, session)
        return Answer(notice=owed and f"{_LET_GO}\n{owed}")

    async def _owed(self, event: Event, session: Session) -> str:
        changes = await self._in_ledger(self._ledger.changes, session)
        objections = list(safeguards.objections_since(session.safeguards, self._root))
        if not changes and not objections:
            return ""
        settings = await self._in_ledger(self._ledger.settings, session, changes)
        report = await self._judge.judge(changes, Stage.FINISHED, settings, objections)
        self._journal.record(report, HOSTS[event.host].title)
        return self._say(report) if report.verdict.held else ""

    def _blind_writes(
        self, event: Event, session: Session, changes: list[FileChange], settings: Settings
    ) -> Iterator[str]:
        """No checker would notice what is lost in a file that was overwritten unseen."""
        whole = [edit for edit in event.action.edits if edit.kind == "write"]
        paths = targets(whole, Path(event.folder)) if HOSTS[event.host].reports_reads else []
        for path in (change.path for change in changes if change.before is not None):
            name = name_below(path, self._root)
            is_unseen = path in paths and name and name not in session.read
            if is_unseen and not covers(path, settings) and path.stat().st_size:
                yield (
                    f"{display_path(path, self._root)} has no checker and was never read. "
                    "Read it before you overwrite it."
                )

    def _is_delicate(self, path: Path) -> bool:
        """Whether a check after the write would come too late."""
        is_secret = is_secret_file(Path(name_below(path, self._root) or ""))
        return is_secret or safeguards.is_guarded(path, self._root)

    def _is_recorded(self, report: Report) -> bool:
        passed = (e for e in self._journal.entries() if e.status is not Status.HOLD)
        return any(entry.id == report.change_id for entry in passed)

    def _names(self, paths: Sequence[Path]) -> list[str]:
        return [name for path in paths if (name := name_below(path, self._root))]

    def _say(self, report: Report, *, brief: bool = False) -> str:
        text = describe(report, self._root, brief=brief)
        if len(text) > _MAX_CHARACTERS:
            text = describe(report, self._root, brief=True)
        return text[:_MAX_CHARACTERS]

    async def _in_ledger(
        self,
        work: Callable[_Arguments, _Result],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        async with self._ledger_lock:
            return await asyncio.to_thread(work, *args, **kwargs)
