"""A folder's uncommitted work, saved or not.

Where no commit can tell, as outside a repository or in an ignored folder, the base is the file as
it was first opened.
"""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import with_lf
from ai_lsp.lsp.disk import readable_text
from ai_lsp.server.documents import Document
from ai_lsp.system.git import git, names

_TRUSTED_SECONDS = 10  # Some editors do not report what other programs write.


@dataclass(frozen=True)
class _Saved:
    changes: Sequence[FileChange]
    tracked: set[Path]
    read_at: float


class Uncommitted:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._saved: asyncio.Future[_Saved] | None = None
        self._first_texts: dict[Path, str | None] = {}
        self._when_whole: dict[Path, FileChange] = {}

    def forget_disk(self) -> None:
        self._saved = None

    def read_disk(self) -> asyncio.Future[_Saved]:
        """Starts to ask git, unless its last answer will do."""
        saved = self._saved
        if saved is None or (saved.done() and not _is_fresh(saved)):
            saved = self._saved = asyncio.ensure_future(asyncio.to_thread(self._ask_git))
        return saved

    async def changes(self, opened: Sequence[Document]) -> list[FileChange]:
        saved = await asyncio.shield(self.read_disk())
        changes = {change.path: change for change in saved.changes}
        inside = [each for each in opened if each.path.is_relative_to(self._root)]
        for document in inside:
            if document.path not in saved.tracked:
                self._first_texts.setdefault(document.path, document.first_text)
        for path, text in self._first_texts.items():
            if path not in saved.tracked and path not in changes:
                changes[path] = FileChange(path, text, readable_text(path))
        for document in inside:
            path, text = document.path, document.text.removeprefix("\ufeff")
            change = changes.get(path) or FileChange(path, readable_text(path), text)
            changes[path] = replace(change, after=text, unreadable="")
        # The tab of a file that was moved may stay open.
        gone = {change.moved_from for change in changes.values()}
        return [each for path, each in changes.items() if path not in gone and _differs(each)]

    def mark_whole(self, changes: Sequence[FileChange]) -> None:
        """Notes a state of the work in which nothing was left to mend."""
        self._when_whole = {change.path: change for change in changes}

    def since_whole(self, changes: Sequence[FileChange]) -> list[FileChange]:
        """The changes since that state. There are none if they are all of the work."""
        recent = []
        for change in changes:
            earlier = self._when_whole.get(change.path)
            if earlier and earlier.before == change.before:
                change = FileChange(change.path, earlier.after, change.after)
            recent.append(change)
        return [] if recent == list(changes) else list(filter(_differs, recent))

    def _ask_git(self) -> _Saved:
        root = self._root
        if not _has_commit(root):
            return _Saved((), set(), time.monotonic())
        tracked = {
            root / name for name in names(git(root, "ls-files", "-z", "--recurse-submodules"))
        }
        return _Saved(changes_since_commit(root), tracked, time.monotonic())


def _has_commit(root: Path) -> bool:
    try:
        return bool(git(root, "rev-parse", "--verify", "HEAD"))
    except InputError:
        return False


def _is_fresh(saved: asyncio.Future[_Saved]) -> bool:
    return not saved.exception() and time.monotonic() - saved.result().read_at < _TRUSTED_SECONDS


def _differs(change: FileChange) -> bool:
    before, after = (text and with_lf(text) for text in (change.before, change.after))
    return before != after or change.moved_from is not None
