"""After each pause in typing, finds what the uncommitted work has broken and what should follow."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.phrases import count
from ai_lsp.domain.positions import Lines, shared_length, with_lf
from ai_lsp.gate.assess import Scope
from ai_lsp.languages.checking import is_read
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.disk import readable_text
from ai_lsp.next_edit.breakage import find_breakage, scopes_for
from ai_lsp.next_edit.finder import Finder
from ai_lsp.next_edit.model import ModelRepairs
from ai_lsp.next_edit.offers import Offers
from ai_lsp.next_edit.suggestion import Source, Suggestion, changes_of
from ai_lsp.server.addresses import Addresses, path_of
from ai_lsp.server.background import Background
from ai_lsp.server.documents import Document, Documents
from ai_lsp.server.downloads import Downloads
from ai_lsp.server.problems import Problems
from ai_lsp.server.proposals import apply_in_editor
from ai_lsp.server.reviews import Review
from ai_lsp.server.status import StatusBar
from ai_lsp.server.uncommitted import Uncommitted
from ai_lsp.server.workspaces import Workspaces

PAUSE_SECONDS = 0.6
_QUICK_SECONDS = 0.3  # A folder that takes longer has a few of its files checked first.
_FADING = 0.8
_GHOST_TEXT_POLL_SECONDS = 0.05
_INSTALLED = {"node_modules", "site-packages", "__pycache__"}

_log = logging.getLogger(__name__)


class NextEdits:
    def __init__(
        self,
        server: LanguageServer,
        documents: Documents,
        addresses: Addresses,
        workspaces: Workspaces,
        downloads: Downloads,
        status: StatusBar,
        background: Background,
        is_hidden: Callable[[Path], bool],
    ) -> None:
        self._server, self._documents, self._addresses = server, documents, addresses
        self._workspaces, self._downloads, self._status = workspaces, downloads, status
        self._background, self._is_hidden = background, is_hidden
        self.offers, self.problems = Offers(), Problems(server, addresses)
        self._work: dict[Path, Uncommitted] = {}
        self._seconds: dict[Path, float] = {}  # What it takes to check each folder whole.
        self._model: ModelRepairs | None = None
        self._looking: asyncio.Task[None] | None = None
        self._cursor: tuple[Path | None, int] = None, 0
        self._reviewed: Sequence[Suggestion] = ()
        self._last_sent: dict[str, object] = {"errors": 0, "edits": 0, "next": None}

    def watch_files(self) -> None:
        """Asks the editor to report what agents and git write."""
        abilities = self._server.client_capabilities.workspace
        watching = abilities and abilities.did_change_watched_files
        if watching and watching.dynamic_registration:
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            options = {"watchers": [{"globPattern": "**/*"}]}
            registration = types.Registration(method, method, options)
            self._server.client_register_capability(types.RegistrationParams([registration]))

    def files_changed(self, events: Sequence[types.FileEvent]) -> None:
        def matters(event: types.FileEvent) -> bool:
            path = path_of(event.uri)
            if path is None or not _INSTALLED.isdisjoint(path.parts):
                return False
            if ".git" in path.parts:
                return path.name in ("HEAD", "index")
            may_be_folder = not path.suffix and event.type != types.FileChangeType.Changed
            return may_be_folder or is_read(path, self._workspaces.settings)

        if any(map(matters, events)):
            self.look_again()

    def look_again(self) -> None:
        """Something other than typing may have changed: the disk, the settings, the open files."""
        for work in self._work.values():
            work.forget_disk()
        self._look_after(PAUSE_SECONDS)

    def text_changed(self, before: Document, after: Document) -> None:
        self._cursor = after.path, shared_length(before.text, after.text)
        is_accepted = self.offers.follow(after.path, after.text.removeprefix("\ufeff"))
        if self._last_sent["next"]:
            self._last_sent = {"next": None}  # The editor forgets it at any change.
        self._look_after(PAUSE_SECONDS / 3 if is_accepted else PAUSE_SECONDS)

    def go_on_from(self, path: Path) -> None:
        """The user is in another file. If Tab took them there, its edit must stay the next one."""
        if path != self._cursor[0]:
            self._cursor = path, 0
            self._send()

    def dismiss(self, suggestion_id: str) -> None:
        self.offers.dismiss(suggestion_id)
        self._look_after(0)  # Another one may have passed only together with it.

    def offer(self, *, is_wanted: bool) -> None:
        (self.offers.bring_back if is_wanted else self.offers.put_away)()
        self._send()

    def quick_fixes(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        document, asked = self._documents.get(params.text_document.uri), params.range

        def is_asked_for(each: Suggestion) -> bool:
            places = (*each.places, *(error.place for error in each.mends))
            first, last = asked.start.line + 1, asked.end.line + 1
            return any(place.line <= last and first <= place.end_line for place in places)

        own = (each for each in self.offers.standing if document and each.path == document.path)
        return [self._quick_fix(each, params.context) for each in own if is_asked_for(each)]

    async def review(self) -> Review:
        """Every repair as one diff. What only repeats a change is left out, unless it is all."""
        while self._looking and not self._looking.done():
            await asyncio.wait([self._looking])
        standing = self.offers.standing
        self._reviewed = [each for each in standing if each.is_repair] or standing
        if not self._reviewed:
            raise AiLspError("No repair is waiting.")
        changes = changes_of(self._reviewed)
        summary = f"{count(self._reviewed, 'checked edit')} in {count(changes, 'file')}."
        return Review("Repair All", summary, "", changes, action="repair", is_sound=True)

    async def apply_reviewed(self) -> None:
        changes = changes_of(self._reviewed)
        await apply_in_editor(self._server, changes, self._documents, self._addresses)

    def _look_after(self, seconds: float) -> None:
        if self._looking:
            self._looking.cancel()
        self._looking = self._background.start(self._look(seconds))
        self._send()

    async def _look(self, seconds: float) -> None:
        workspaces, opened = self._workspaces, self._documents.files()
        roots = {*workspaces.folders, *(workspaces.root_of(each.path) for each in opened)}
        roots = roots if workspaces.settings.next_edits else set()
        for root in self._work.keys() - roots:
            del self._work[root]
            self.problems.show(root, {})
            self._stand(root, [])
        await asyncio.sleep(seconds / 2)
        for root in roots:
            self._work.setdefault(root, Uncommitted(root)).read_disk()
        await asyncio.sleep(seconds / 2)
        while self._status.is_working:  # Ghost text may need every core.
            await asyncio.sleep(_GHOST_TEXT_POLL_SECONDS)
        for root in sorted(roots):
            try:
                await self._look_in(root, self._work[root])
            except AiLspError as error:
                _log.info("Next edits: %s", error)

    async def _look_in(self, root: Path, work: Uncommitted) -> None:
        workspaces = self._workspaces
        opened = [it for it in self._documents.files() if workspaces.root_of(it.path) == root]
        changes = [it for it in await work.changes(opened) if workspaces.root_of(it.path) == root]
        checkers, recent = workspaces.folder(root).checkers, work.since_whole(changes)
        # The root of a stray file may be the whole home folder.
        scopes = [Scope([each.path for each in opened])]
        if root in workspaces.folders:
            quick, whole = await scopes_for(checkers, changes)
            is_slow = self._seconds.get(root, math.inf) > _QUICK_SECONDS
            scopes = [quick, whole] if is_slow else [whole]
        for scope in scopes:
            is_last, began = scope is scopes[-1], time.monotonic()
            breakage = await find_breakage(checkers, changes, replace(scope, in_background=True))
            if is_last and changes:  # A check that comes from memory says little of the next.
                self._seconds[root] = max(
                    time.monotonic() - began, self._seconds.get(root, 0) * _FADING
                )
            errors = await asyncio.to_thread(breakage.without_echoes)
            had_errors = bool(self.problems)
            checked = None if is_last else {*scope.callers, *(each.path for each in changes)}
            self.problems.show(root, errors, checked)
            if had_errors and not self.problems and not self.offers.standing:
                work.mark_whole(changes)
            self._send()
            model = self._current_model() if is_last else None
            finder = Finder(checkers, model, self.offers.is_dismissed, self._is_hidden)
            found = await self._suggest(root, finder.suggest(breakage, recent))
        self._stand(root, found)
        if not errors and all(each.source is Source.REPEATED for each in found):
            work.mark_whole(changes)

    async def _suggest(
        self, root: Path, batches: AsyncIterator[list[Suggestion]]
    ) -> list[Suggestion]:
        """Lets each batch stand at once, beside the earlier suggestions for other files."""
        found: list[Suggestion] = []
        async for batch in batches:
            found += batch
            paths = {each.path for each in found}
            earlier = (it for it in self.offers.standing if it.path not in paths)
            self._stand(root, [*found, *(it for it in earlier if it.path.is_relative_to(root))])
        return found

    def _current_model(self) -> ModelRepairs | None:
        """The model for ghost text, wherever that would be asked unbidden too."""
        settings = self._workspaces.settings
        is_on = settings.enabled and not settings.gate_only and settings.trigger == "automatic"
        is_paused = language_id(self._cursor[0] or Path()) in settings.paused_languages
        if not is_on or is_paused or self._downloads.model_missing_because:
            return None
        if not self._model or self._model.model is not self._workspaces.model:
            self._model = ModelRepairs(self._workspaces.model)
        return self._model

    def _stand(self, root: Path, suggestions: Sequence[Suggestion]) -> None:
        others = (each for each in self.offers.standing if not each.path.is_relative_to(root))
        self.offers.standing = [*others, *suggestions]
        self._send()

    def _send(self) -> None:
        """Drops what is out of date, and tells the editor the counts and the next edit."""
        offers = self.offers
        texts = {path: self._text(path) for path in {each.path for each in offers.standing}}
        offers.standing = [it for it in offers.standing if _is_same(texts[it.path], it.text)]
        chosen = offers.next(*self._cursor)
        state: dict[str, object] = {
            "errors": len(self.problems),
            "edits": len(offers.standing),
            "next": chosen
            and {"id": chosen.id, "reason": chosen.reason, "edit": self._edit(chosen)},
        }
        if state != self._last_sent:
            self._last_sent = state
            self._server.protocol.notify("aiLsp/nextEdits", state)

    def _text(self, path: Path) -> str:
        document = self._documents.at(path)
        return document.text.removeprefix("\ufeff") if document else readable_text(path) or ""

    def _quick_fix(
        self, suggestion: Suggestion, context: types.CodeActionContext
    ) -> types.CodeAction:
        text, edit = suggestion.text, suggestion.edits[0]
        old, new = (" ".join(it.split()) for it in (text[edit.start : edit.end], edit.text))
        action = (
            f"Replace {old} with {new}"
            if old and new
            else f"Insert {new}"
            if new
            else f"Delete {old}"
        )
        return types.CodeAction(
            f"{action}: {suggestion.reason}",
            types.CodeActionKind.QuickFix,
            # The editor lists first the fixes that name an error.
            diagnostics=context.diagnostics if suggestion.mends else None,
            is_preferred=suggestion.is_repair,
            edit=types.WorkspaceEdit(document_changes=[self._edit(suggestion)]),
        )

    def _edit(self, suggestion: Suggestion) -> types.TextDocumentEdit:
        """It names the document's version, so the editor applies it to no other text."""
        document, lines = self._documents.at(suggestion.path), Lines(suggestion.text)
        has_mark = bool(document and document.text.startswith("\ufeff"))

        def position(offset: int) -> types.Position:
            line, column = lines.utf16_position(offset)
            return types.Position(line, column + 1 if has_mark and line == 0 else column)

        name = types.OptionalVersionedTextDocumentIdentifier(
            self._addresses.uri_of(suggestion.path), document.version if document else None
        )
        edits = [
            types.TextEdit(types.Range(position(edit.start), position(edit.end)), edit.text)
            for edit in suggestion.edits
        ]
        return types.TextDocumentEdit(name, edits)


def _is_same(one: str, other: str) -> bool:
    """The editor evens out the line ends of a file that it opens."""
    return one == other or with_lf(one) == with_lf(other)
