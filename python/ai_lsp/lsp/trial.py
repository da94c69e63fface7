"""Questions about the workspace as it would be after an edit."""

from pathlib import Path

from ai_lsp.domain.errors import InputError
from ai_lsp.domain.findings import Finding, Place, Symbol
from ai_lsp.languages import servers as table
from ai_lsp.lsp import replies as answers
from ai_lsp.lsp.connection import Json, RefusalError
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.replies import Document
from ai_lsp.lsp.session import Session
from ai_lsp.lsp.snapshot import Snapshot
from ai_lsp.system.walk import Listing

_METHOD_NOT_FOUND = -32601


class Trial:
    """Valid inside `Checkers.trial`. Questions may run concurrently.

    `revision` changes whenever anything under the overlay changed, on disk or in a buffer.
    `knows_all_files` is false where the workspace is too large for `source_files` to be whole.
    """

    def __init__(self, snapshot: Snapshot, revision: int, listing: Listing) -> None:
        self.revision = revision
        self.knows_all_files = listing.is_complete
        self._snapshot, self._files = snapshot, listing.files

    def text(self, path: Path) -> str | None:
        """From the overlay, else a buffer, else the disk. None if there is no such file."""
        return self._snapshot.text(path)

    def readable_text(self, path: Path) -> str | None:
        """The same, but None also for a file that is no text."""
        return self._snapshot.readable_text(path)

    def version(self, path: Path) -> object:
        """A value that differs whenever the file's text does, and is cheaper to get."""
        return self._snapshot.version(path)

    def source_files(self) -> list[Path]:
        """The workspace's files that have a checker and that git does not ignore."""
        unsaved, settings = self._snapshot.unsaved, self._snapshot.files.settings
        present = [path for path in self._files if path not in unsaved]
        present += [path for path, text in unsaved.items() if text is not None]
        return [path for path in present if table.covers(path, settings)]

    async def findings(self, path: Path) -> list[Finding]:
        """Errors and warnings. A file that does not exist has none."""
        if self.text(path) is None:
            return []
        session, document = await self._show(path)
        server = session.server
        diagnostics = await server.diagnostics(session, path, self._snapshot.files)
        session.backoff.succeeded()
        findings = [
            Finding(
                place=document.place(diagnostic["range"]),
                severity=severity,
                checker=server.project.checker,
                code=str(diagnostic.get("code") or ""),
                message=session.view.translate(diagnostic["message"]),
                is_syntax=server.is_syntax(diagnostic),
            )
            for diagnostic in diagnostics
            if (severity := answers.SEVERITIES.get(diagnostic.get("severity") or 1))
            and diagnostic["range"]["end"]["line"] >= document.added_lines
        ]
        return sorted(findings, key=lambda finding: finding.place.start)

    async def baseline(self, path: Path) -> list[Finding]:
        """The same, but where the overlay changes nothing, asked only once for each revision."""
        if not self._snapshot.is_plain or self.text(path) is None:
            return await self.findings(path)
        session, _ = await self._show(path)
        revision, findings = session.baselines.get(path, (None, []))
        if revision != self.revision:
            findings = await self.findings(path)
            session.baselines[path] = (self.revision, findings)
        return list(findings)

    async def symbols(self, path: Path) -> list[Symbol]:
        session, document = await self._show(path)
        reply = await _ask(session, "documentSymbol", path)
        return list(answers.to_symbols(reply, document))

    async def hover(self, path: Path, offset: int) -> str:
        session, document = await self._show(path)
        reply = await _ask(session, "hover", path, position=document.position(offset))
        return session.view.translate(answers.to_hover(reply))

    async def references(self, path: Path, offset: int) -> list[Place]:
        """Uses of the symbol, without its declaration, as far as the file's own server knows."""
        context = {"includeDeclaration": False}
        reply = await self._ask_at("references", path, offset, context=context)
        return sorted(await self._places(path, reply), key=lambda place: (place.path, place.start))

    async def definitions(self, path: Path, offset: int) -> list[Place]:
        return await self._places(path, await self._ask_at("definition", path, offset))

    async def members(self, path: Path, offset: int) -> list[str]:
        """The names that the server would offer here, the likeliest first."""
        return answers.to_names(await self._ask_at("completion", path, offset))

    async def signature(self, path: Path, offset: int) -> str:
        return answers.to_signature(await self._ask_at("signatureHelp", path, offset))

    async def project(self, path: Path) -> Project:
        session = await self._snapshot.session(path, self.text(path) or "")
        return await session.server.describe(session, path, self._snapshot.files)

    async def _show(self, path: Path) -> tuple[Session, Document]:
        if (text := self.text(path)) is None:
            raise InputError(f"{path} does not exist.")
        session = await self._snapshot.session(path, text)
        return session, _document(session, path, text)

    async def _ask_at(self, question: str, path: Path, offset: int, **params: Json) -> Json:
        session, document = await self._show(path)
        return await _ask(session, question, path, position=document.position(offset), **params)

    async def _places(self, asked: Path, reply: Json) -> list[Place]:
        session, _ = await self._show(asked)
        documents: dict[str, Document | None] = {}
        places = []
        for uri, span in answers.to_locations(reply):
            if uri not in documents:
                path = session.path(uri)
                text = self._snapshot.readable_text(path) if path else None
                documents[uri] = (
                    _document(session, path, text) if path and text is not None else None
                )
            if document := documents[uri]:
                places.append(document.place(span))
        return list(dict.fromkeys(places))


def _document(session: Session, path: Path, text: str) -> Document:
    added_lines = session.server.preamble(path).count("\n") if session.holds(path) else 0
    return Document(path, text, added_lines)


async def _ask(session: Session, question: str, path: Path, **params: Json) -> Json:
    try:
        return await session.request(
            f"textDocument/{question}", {"textDocument": {"uri": session.uri(path)}, **params}
        )
    except RefusalError as error:
        if error.code != _METHOD_NOT_FOUND:
            raise
        return None
