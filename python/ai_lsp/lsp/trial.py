"""Questions about the workspace as it would be after an edit."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

from ai_lsp.domain.edits import Overlay, TextEdit
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.findings import Finding, Place, Symbol
from ai_lsp.domain.notebooks import is_notebook
from ai_lsp.lsp import replies
from ai_lsp.lsp.command import Command
from ai_lsp.lsp.connection import Json, RefusalError
from ai_lsp.lsp.kept_copy import kept_copy
from ai_lsp.lsp.lock import PreemptedError, Priority
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.replies import Document
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.session import Session
from ai_lsp.lsp.snapshot import Snapshot
from ai_lsp.settings.exemptions import is_exempt

_T = TypeVar("_T")
_METHOD_NOT_FOUND = -32601
_YIELD_SECONDS = 0.25
_MAX_UNNAMED_USERS = 30
_WORD = re.compile(r"[\w$]+")


class Trial:
    """Valid inside `Checkers.trial`. Questions may run concurrently, and trials may overlap.

    `knows_all_files` is false where the workspace is too large for `source_files` to be whole.
    `blind_spots` says, for the files whose findings were asked for, what those may lack.
    """

    def __init__(
        self, snapshot: Snapshot, priority: Priority, covers: Callable[[Path], bool]
    ) -> None:
        listing = snapshot.pool.disk.listing
        self.knows_all_files = listing.is_complete
        self.blind_spots: dict[Path, str] = {}
        self._snapshot, self._listed = snapshot, listing.files
        self._priority, self.covers = priority, covers

    @property
    def files(self) -> ProjectFiles:
        return self._snapshot.files

    @property
    def unsaved(self) -> Overlay:
        """The files that differ from the disk."""
        return self._snapshot.unsaved

    def text(self, path: Path) -> str | None:
        """From the overlay, else a buffer, else the disk. None if there is no such file."""
        return self._snapshot.text(path)

    def readable_text(self, path: Path) -> str | None:
        """The same, but None also for a file that is no text."""
        return self._snapshot.readable_text(path)

    def peek(self, path: Path) -> str:
        """The same, but empty instead of None, and safe in any thread."""
        return self._snapshot.peek(path)

    def source_files(self) -> list[Path]:
        """The workspace's files that have a checker and that git does not ignore."""
        unsaved = self._snapshot.unsaved
        present = [path for path in self._listed if path not in unsaved]
        present += [path for path, text in unsaved.items() if text is not None]
        return list(filter(self.covers, present))

    def server(self, path: Path) -> Server:
        """The description of the file's server. It starts nothing."""
        return self._snapshot.server(path)

    async def state(self, path: Path) -> Hashable:
        """A value that is the same in any trial in which the file's server reads the same."""
        return await self._snapshot.state(self.server(path))

    async def findings(self, path: Path) -> list[Finding]:
        """Errors and warnings. A file that does not exist has none."""
        if self.text(path) is None:
            return []
        return await self._with_session(path, lambda session: self._findings(session, path))

    async def remembered_findings(self, path: Path) -> list[Finding]:
        """The same, but asked only once for each state of the workspace."""
        answers = self._snapshot.pool.answers_about(await self.state(path))
        key = ("findings", self.server(path), path)
        if key not in answers:
            found = await self.findings(path)
            if not self._is_current():
                return found
            answers[key] = found, self.blind_spots.get(path, "")
        found, self.blind_spots[path] = answers[key]
        return list(found)

    async def digests(self, paths: Iterable[Path]) -> dict[Path, Hashable]:
        """For each of many files that has findings, a value that differs whenever those do.

        It is far quicker than `findings`, is remembered, and gives way to other trials.
        """
        by_server = defaultdict[Server, list[Path]](list)
        for path in paths:
            by_server[self.server(path)].append(path)
        digests: dict[Path, Hashable] = {}
        for server, group in by_server.items():
            answers = self._snapshot.pool.answers_about(await self._snapshot.state(server))
            known: dict[Path, Hashable] = dict(answers.get(("digests", server), {}))
            unknown = [path for path in group if path not in known]
            for start in range(0, len(unknown), server.survey_size):
                known |= await self._survey(unknown[start : start + server.survey_size])
                if self._is_current():
                    answers["digests", server] = dict(known)
            digests |= {path: known[path] for path in group if known[path]}
        return digests

    async def run(self, command: Command) -> list[Finding]:
        """All that a checker's command line finds."""
        texts = {**self._snapshot.unsaved, **self.files.assumed}
        # A notebook's text here is its script, which no command would take for a notebook.
        overlay = {path: text for path, text in texts.items() if not is_notebook(path)}
        async with kept_copy(self.files.root, self._snapshot.pool.disk.walked, overlay) as copy:
            found = await command.run(copy, self.files, self.peek)
        return self._kept(each for each in found if not is_notebook(each.place.path))

    async def symbols(self, path: Path) -> list[Symbol]:
        async def ask(session: Session) -> list[Symbol]:
            reply = await _request(session, "documentSymbol", path)
            return list(replies.to_symbols(reply, self._document(session, path)))

        self._require(path)
        return await self._with_session(path, ask)

    async def hover(self, path: Path, offset: int) -> str:
        return await self._ask_at(
            "hover", path, offset, lambda reply, it: it.view.translate(replies.to_hover(reply))
        )

    async def references(
        self, path: Path, offset: int, *, declarations: bool = False
    ) -> list[Place]:
        """Uses of the symbol, as far as the file's own server knows."""
        context = {"includeDeclaration": declarations}
        await self._show_unnamed_users(path, offset)
        places = await self._ask_at("references", path, offset, self._places, context=context)
        return sorted(places, key=lambda place: (place.path, place.start))

    async def definitions(self, path: Path, offset: int) -> list[Place]:
        return await self._ask_at("definition", path, offset, self._places)

    async def implementations(self, path: Path, offset: int) -> list[Place]:
        return await self._ask_at("implementation", path, offset, self._places)

    async def quick_fixes(self, finding: Finding) -> list[list[TextEdit]]:
        """The server's own repairs that change only the finding's file, its favourite first."""
        path = finding.place.path

        async def ask(session: Session) -> list[list[TextEdit]]:
            document = self._document(session, path)
            diagnostics = await self.server(path).diagnostics(session, path, self.files)
            same = [each for each in diagnostics if document.place(each["range"]) == finding.place]
            if not same:
                return []
            context = {"diagnostics": same, "only": ["quickfix"]}
            actions = await _request(
                session, "codeAction", path, range=same[0]["range"], context=context
            )
            fixes = (self._edits(action.get("edit"), session) for action in actions or ())
            return [fix[path] for fix in fixes if fix.keys() == {path}]

        return await self._with_session(path, ask)

    async def edits_for_moves(self, moves: Mapping[Path, Path]) -> dict[Path, list[TextEdit]]:
        """What the server would change before these files of one project get their new names."""

        async def ask(session: Session) -> dict[Path, list[TextEdit]]:
            files = [{"oldUri": session.uri(a), "newUri": session.uri(b)} for a, b in moves.items()]
            reply = await _if_supported(session, "workspace/willRenameFiles", {"files": files})
            return self._edits(reply, session)

        return await self._with_session(next(iter(moves)), ask)

    async def members(self, path: Path, offset: int) -> list[str]:
        """The names that the server would offer here, the likeliest first."""
        return await self._ask_at(
            "completion", path, offset, lambda reply, _: replies.to_names(reply)
        )

    async def signature(self, path: Path, offset: int) -> str:
        return await self._ask_at(
            "signatureHelp", path, offset, lambda reply, _: replies.to_signature(reply)
        )

    async def project(self, path: Path) -> Project:
        server = self.server(path)
        return await self._with_session(path, lambda it: server.describe(it, path, self.files))

    async def _with_session(
        self, path: Path, ask: Callable[[Session], Awaitable[_T]], *, is_long: bool = False
    ) -> _T:
        """Asks the file's server, and again whenever another trial has interrupted."""
        while True:
            try:
                async with self._snapshot.session(path, self._priority, is_long=is_long) as session:
                    return await ask(session)
            except PreemptedError:
                await asyncio.sleep(_YIELD_SECONDS)  # The other has more than one question.

    async def _findings(self, session: Session, path: Path) -> list[Finding]:
        server, document = self.server(path), self._document(session, path)
        diagnostics = await server.diagnostics(session, path, self.files)
        session.backoff.succeeded()
        self.blind_spots[path] = server.blind_spot(diagnostics, session)
        findings, project = server.added_findings(path, self.peek, self.source_files), None
        for diagnostic in diagnostics:
            severity = replies.SEVERITIES.get(diagnostic.get("severity") or 1)
            if not severity or diagnostic["range"]["end"]["line"] < document.added_lines:
                continue
            project = project or await server.describe(session, path, self.files)
            raw = Finding(
                place=document.place(diagnostic["range"]),
                severity=severity,
                checker=project.checker,
                code=str(diagnostic.get("code") or ""),
                message=session.view.translate(diagnostic["message"]),
            )
            if finding := server.classify(raw, diagnostic, project, document.text):
                findings.append(finding)
        return self._kept(findings)

    def _kept(self, findings: Iterable[Finding]) -> list[Finding]:
        """In order, without those that the project's settings ignore."""
        ignore, root = self.files.settings.ignore, self.files.root
        kept = (finding for finding in findings if not is_exempt(finding, ignore, root))
        return sorted(kept, key=lambda finding: finding.place.start)

    async def _survey(self, paths: Sequence[Path]) -> dict[Path, Hashable]:
        async def ask(session: Session) -> dict[Path, Hashable]:
            server = self.server(paths[0])
            unnamed = [path for path in paths if server.added_extension(path)]
            with session.closing_again():
                named = [path for path in paths if not server.added_extension(path)]
                found = await server.survey(session, named, self.files) if named else {}
                found |= await Server.survey(server, session, unnamed, self.files)
                return {path: _digest(found.get(path, ()), session, path) for path in paths}

        def with_added(digests: dict[Path, Hashable]) -> dict[Path, Hashable]:
            server, sources = self.server(paths[0]), cache(self.source_files)
            for path in paths:
                if added := server.added_findings(path, self.peek, sources):
                    digests[path] = (digests[path], *added)
            return digests

        return await asyncio.to_thread(
            with_added, await self._with_session(paths[0], ask, is_long=True)
        )

    async def _show_unnamed_users(self, path: Path, offset: int) -> None:
        """Opens the notebooks and scripts that mention a name, which no server finds by itself."""
        server, word = self.server(path), _WORD.match(self.text(path) or "", offset)
        unnamed = [each for each in self._listed if server.added_extension(each)]
        if not word or not (unnamed := list(filter(server.reads, unnamed))):
            return
        users = await asyncio.to_thread(lambda: [p for p in unnamed if word[0] in self.peek(p)])

        async def show(session: Session) -> None:
            session.open(users[:_MAX_UNNAMED_USERS])

        await self._with_session(path, show)

    async def _ask_at(
        self,
        question: str,
        path: Path,
        offset: int,
        read: Callable[[Json, Session], _T],
        **params: Json,
    ) -> _T:
        async def ask(session: Session) -> _T:
            position = self._document(session, path).position(offset)
            reply = await _request(session, question, path, position=position, **params)
            return read(reply, session)

        self._require(path)
        return await self._with_session(path, ask)

    def _places(self, reply: Json, session: Session) -> list[Place]:
        documents: dict[str, Document | None] = {}
        places = []
        for uri, span in replies.to_locations(reply):
            if uri not in documents:
                path = session.path(uri)
                is_text = path is not None and self.readable_text(path) is not None
                documents[uri] = self._document(session, path) if path and is_text else None
            if document := documents[uri]:
                places.append(document.place(span))
        return list(dict.fromkeys(places))

    def _edits(self, workspace_edit: Json, session: Session) -> dict[Path, list[TextEdit]]:
        by_uri = (workspace_edit or {}).get("changes") or {}
        return {
            path: [self._document(session, path).edit(each) for each in edits]
            for uri, edits in by_uri.items()
            if (path := session.path(uri))
        }

    def _document(self, session: Session, path: Path) -> Document:
        return Document(path, self.text(path) or "", session.added_lines(path))

    def _require(self, path: Path) -> None:
        if self.text(path) is None:
            raise InputError(f"{path} does not exist.")

    def _is_current(self) -> bool:
        """Whether the disk is still as this trial found it, so that an answer may be kept."""
        return self._snapshot.pool.disk_revision == self._snapshot.disk_revision


def _digest(diagnostics: Iterable[Json], session: Session, path: Path) -> Hashable:
    """None for a file without errors and warnings."""
    added_lines = session.added_lines(path)
    serious = sorted(
        (
            entry["range"]["start"]["line"] - added_lines,
            entry["range"]["start"]["character"],
            session.view.translate(entry["message"]),
        )
        for entry in diagnostics
        if replies.is_serious(entry)
    )
    return hash(tuple(serious)) if serious else None


async def _request(session: Session, question: str, path: Path, **params: Json) -> Json:
    document = {"textDocument": {"uri": session.uri(path)}}
    return await _if_supported(session, f"textDocument/{question}", document | params)


async def _if_supported(session: Session, method: str, params: Json) -> Json:
    try:
        return await session.request(method, params)
    except RefusalError as error:
        if error.code != _METHOD_NOT_FOUND:
            raise
        return None
