"""Which changes on disk are an agent's.

From a prompt to its stop, all are, since a shell can write anywhere, except what older commits
brought. Between turns, none are. A turn that was interrupted passes on to the next those files
that are still as the agent left them. Every method blocks, and none is for two threads.
"""

import contextlib
import functools
import json
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from ai_lsp.changes.baseline import MAX_CHANGED_FILES
from ai_lsp.changes.contents import change_between
from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.gate.file_kinds import is_data
from ai_lsp.hosts.safeguards import safeguards_on_disk
from ai_lsp.hosts.tracking.blob_store import BlobStore, Manifest, content_of, may_copy
from ai_lsp.hosts.tracking.sessions import Session
from ai_lsp.languages.servers import covers
from ai_lsp.settings.editor_choices import editor_choices
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import PROJECT_FILE, load_settings, with_project_file
from ai_lsp.system.files import decode
from ai_lsp.system.git import git, names
from ai_lsp.system.walk import stamp_of

_NO_TEXT = b"\0"  # In the place of a content that was never copied.
_CLOCK_STEP_NS = 2_000_000_000


class TurnChanges:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._blobs = root, BlobStore(root, folder)
        self._manifest = functools.lru_cache(maxsize=8)(self._load_manifest)
        self._project_file = functools.lru_cache(maxsize=8)(self._load_project_file)

    def begin_turn(self, session: Session) -> None:
        """Records the workspace as the baseline, except for an interrupted turn's writes."""
        began = time.time_ns()
        old = self._baseline(session) if session.written else {}
        now = self._blobs.scan(self._user_settings(session), session.written)
        carried = {name: left for name, left in session.written.items() if now.get(name) == left}
        found = {name: digest for name, digest in now.items() if name not in carried}
        found |= {name: old[name] for name in carried if name in old}
        session.found = self._blobs.store(json.dumps(found, sort_keys=True).encode())
        session.found_ns, session.found_besides, session.written = began, {}, carried
        session.commit, session.arrived = _head(self._root), {}
        session.safeguards = safeguards_on_disk(self._root, Path(session.start))
        session.is_working = True

    def end_turn(self, session: Session) -> None:
        session.written, session.refused_stops = {}, 0
        self.begin_turn(session)
        session.is_working = False

    def track(self, session: Session, names: Iterable[str]) -> None:
        """Before an edit: its files are tracked from now on, even where git ignores them."""
        found = self._manifest(session.found)
        known = (found, session.found_besides, session.written)
        unknown = [name for name in names if not any(name in each for each in known)]
        # A file that a scan would find, but did not at the start, was made during the turn.
        existing = self._blobs.hash_files(unknown)
        listed = self._blobs.listed() if existing else set[str]()
        now = {n: d for n, d in existing.items() if n not in listed or self._is_older(n, session)}
        session.found_besides |= {name: now.get(name) for name in unknown}

    def record_edit(
        self, session: Session, before: Mapping[str, bytes | None], names: list[str]
    ) -> list[FileChange]:
        """After an edit: what it changed. `before` has the contents that were seen just before."""
        found = self._manifest(session.found)
        last = {
            name: session.written.get(name, session.found_besides.get(name, found.get(name)))
            for name in names
            if name not in before
        }
        now = self._blobs.hash_files(names)
        session.written |= {name: now.get(name) for name in names}
        return self._compare({**self._contents(session, last), **before})

    def record_all(self, session: Session) -> None:
        """After a command, or at a stop: whatever differs from the start is the agent's."""
        session.arrived = {}
        found = self._baseline(session)
        tracked = {*found, *session.found_besides, *session.written}
        now = self._blobs.scan(self._user_settings(session), tracked)
        if now != found:
            session.arrived = _checked_out(self._root, session.commit, session.found_ns, found, now)
            found = self._baseline(session)
        moved = set(found.values())
        session.written = {
            name: digest
            for name in {*found, *now}
            if (digest := now.get(name)) != found.get(name)
            # An old file that was out of sight, as one that git ignored until now, is not new.
            and (name in tracked or digest in moved or not self._is_older(name, session))
        }

    def changes(self, session: Session) -> list[FileChange]:
        """All that the agent has changed in this turn."""
        self.record_all(session)
        if len(session.written) > MAX_CHANGED_FILES:
            raise InputError(
                f"More than {MAX_CHANGED_FILES} files have changed. "
                "Add generated folders to .gitignore."
            )
        found = self._baseline(session)
        digests = {name: found.get(name) for name in session.written}
        return self._compare(self._contents(session, digests))

    def settings(self, session: Session, changes: list[FileChange]) -> Settings:
        """The settings under the baseline's ai-lsp.toml. If that is broken, it may be mended."""
        digest = self._manifest(session.found).get(PROJECT_FILE)
        editor = editor_choices(self._root, self._root / session.start)
        with contextlib.suppress(InputError):
            text = self._project_file(digest) if digest else ""
            return with_project_file(load_settings(editor=editor), text)
        is_mending = any(change.path == self._root / PROJECT_FILE for change in changes)
        return load_settings(None if is_mending else self._root, editor=editor)

    def prune(self, sessions: Iterable[Session]) -> None:
        """Deletes the stored contents that none of these sessions needs."""
        wanted: set[str | None] = set()
        for session in sessions:
            try:
                wanted |= {
                    session.found,
                    *self._baseline(session).values(),
                    *session.written.values(),
                }
            except InputError:
                session.found, session.written, session.is_working = "", {}, False
        self._blobs.prune(set(filter(None, wanted)))

    def _baseline(self, session: Session) -> Manifest:
        found = {**self._manifest(session.found), **session.found_besides, **session.arrived}
        return {name: digest for name, digest in found.items() if digest}

    def _is_older(self, name: str, session: Session) -> bool:
        stamp = stamp_of(self._root / name)
        newest = max(stamp.changed_ns, stamp.modified_ns) if stamp else session.found_ns
        return newest < session.found_ns - _CLOCK_STEP_NS

    def _contents(
        self, session: Session, digests: Mapping[str, str | None]
    ) -> dict[str, bytes | None]:
        loaded = self._blobs.load(filter(None, digests.values()))
        contents: dict[str, bytes | None] = {}
        for name, digest in digests.items():
            if digest is None:
                contents[name] = None
            elif digest in loaded:
                contents[name] = loaded[digest]
            elif self._needs_old_content(session, name):
                raise InputError(f"No copy was kept of {name} as the agent found it.")
            else:
                contents[name] = _NO_TEXT
        return contents

    def _needs_old_content(self, session: Session, name: str) -> bool:
        """Whether the file is code, whose old errors would look new without its old content."""
        path = self._root / name
        is_code = covers(path, self._user_settings(session)) and not is_data(path)
        return is_code and (content := content_of(path)) is not None and may_copy(name, content)

    def _compare(self, before: Mapping[str, bytes | None]) -> list[FileChange]:
        paths = {self._root / name: before[name] for name in sorted(before)}
        changes = (change_between(path, old, content_of(path)) for path, old in paths.items())
        return with_renames([change for change in changes if change])

    def _load_manifest(self, digest: str) -> Manifest:
        if not digest or not (stored := self._blobs.load([digest])):
            raise InputError("The record of how the agent found the workspace is lost.")
        return Manifest(json.loads(stored[digest]))

    def _load_project_file(self, digest: str) -> str:
        return decode(self._blobs.load([digest]).get(digest, _NO_TEXT), Path(PROJECT_FILE)).text

    def _user_settings(self, session: Session) -> Settings:
        """The settings without the project's. Faults in them are left to the next verdict."""
        editor = editor_choices(self._root, self._root / session.start)
        return load_settings(editor=editor, on_problem=lambda problem: None)


def _head(root: Path) -> str:
    """The current commit; empty without git, a repository or a commit."""
    return _try_git(root, "rev-parse", "--quiet", "--verify", "HEAD").decode().strip()


def _checked_out(
    root: Path, start: str, began_ns: int, found: Mapping[str, str], now: Mapping[str, str]
) -> dict[str, str | None]:
    """The hashes of the files that a checkout or a pull has changed since the commit `start`.

    They were committed before the turn began, so they are not the agent's work.
    """
    if not start:
        return {}
    limit = f"--min-age={began_ns // 1_000_000_000 - 1}"
    base = _try_git(root, "rev-list", "--max-count=1", limit, "HEAD").decode().strip()
    if base in ("", start):
        return {}
    # After an amend or a soft reset the base is older, but the files have not gone back to it.
    is_older = _try_git(root, "merge-base", start, base).decode().strip() == base
    fields = names(
        _try_git(root, "diff-tree", "-r", "-z", "--no-renames", "--relative", start, base)
    )
    arrived = {}
    for row, listed in zip(fields[::2], fields[1::2], strict=True):
        name = os.path.normpath(listed)
        old, new = (digest if digest.strip("0") else None for digest in row.split()[2:4])
        is_as_committed = now.get(name) == new
        was_replaced = not is_older and found.get(name) == old
        if now.get(name) != found.get(name) and (is_as_committed or was_replaced):
            arrived[name] = new
    return arrived


def _try_git(root: Path, *arguments: str) -> bytes:
    try:
        return git(root, *arguments, may_fail=True)
    except InputError:
        return b""
