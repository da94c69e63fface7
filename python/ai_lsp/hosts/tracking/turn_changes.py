"""Which changes on disk are an agent's.

Those of its edits are, and all that happen while one of its commands runs, since a shell can write
anywhere, except what older commits brought and other agents' edits. A turn that was interrupted
passes on to the next those files that are still as the agent left them. Every method blocks, and
none is for two threads.
"""

import contextlib
import functools
import json
import re
import time
from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from pathlib import Path

from ai_lsp.changes.baseline import MAX_CHANGED_FILES
from ai_lsp.changes.contents import change_between
from ai_lsp.changes.renames import with_renames
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.hosts.safeguards import safeguards_on_disk, weakened_since
from ai_lsp.hosts.tracking.blob_store import BlobStore, Manifest, content_of, may_copy
from ai_lsp.hosts.tracking.older_commits import arrivals, head
from ai_lsp.hosts.tracking.sessions import Session
from ai_lsp.languages.checking import covers, is_data
from ai_lsp.settings.editor_choices import editor_choices
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import PROJECT_FILE, load_settings, with_project_file
from ai_lsp.system.files import decode
from ai_lsp.system.walk import CLOCK_STEP_NS, stamp_of

_NO_TEXT = b"\0"  # In the place of a content that was never copied.
# No host reports an interruption, so this is how long such a command is taken to have written.
_INTERRUPTED_NS = 30_000_000_000
# Nothing else of a command is stored, as it may hold keys.
_FILE_NAME = re.compile(r"(?<![\w*?.-])[\w*?.-]*\.[a-z]{1,6}\b")
_IN_BACKGROUND = re.compile(r"(?<![&|<>])&[ \t)]*($|\s)")


class TurnChanges:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._blobs = root, BlobStore(root, folder)
        self._manifest = functools.lru_cache(maxsize=8)(self._load_manifest)
        self._project_file = functools.lru_cache(maxsize=8)(self._load_project_file)
        self._last_edits: dict[str, tuple[str, str | None, int]] = {}  # Session, hash and time.

    def begin_turn(self, session: Session) -> None:
        """Records the workspace as the baseline, except for an interrupted turn's writes."""
        began = time.time_ns()
        if session.commands and session.found:
            self._record_interrupted(session)
        old = self._baseline(session) if session.written else {}
        now = self._blobs.scan(self._user_settings(session), session.written)
        carried = {name: left for name, left in session.written.items() if now.get(name) == left}
        found = {name: digest for name, digest in now.items() if name not in carried}
        found |= {name: old[name] for name in carried if name in old}
        session.found = self._blobs.store(json.dumps(found, sort_keys=True).encode())
        session.found_ns, session.found_besides, session.written = began, {}, carried
        session.commit, session.arrived = head(self._root), {}
        session.commands, session.by_others, session.weakened = [], [], []
        session.safeguards = safeguards_on_disk(self._root, Path(session.start))
        session.is_working = True

    def end_turn(self, session: Session) -> None:
        session.written, session.commands, session.refused_stops = {}, [], 0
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

    def expect_edit(self, session: Session, names: list[str]) -> None:
        """Before an edit that may go ahead: from now on, what changes its files is the agent."""
        now = self._blobs.hash_files(names)
        if not session.commands:
            self._disown(session, {name: now.get(name) for name in names})
        session.written |= {name: now.get(name) for name in names}

    def begin_command(self, session: Session, command: str) -> None:
        self._disown_all(session)
        session.commands.append((time.time_ns(), _FILE_NAME.findall(command)))

    def end_command(self, session: Session, command: str) -> None:
        self._record_all(session)
        names = _FILE_NAME.findall(command)
        same = [each for each in session.commands if each[1] == names]
        if same and not _IN_BACKGROUND.search(command):
            session.commands.remove(same[-1])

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
        self._last_edits |= {name: (session.key, now.get(name), time.time_ns()) for name in names}
        edited = {Path(name).as_posix() for name in names}
        session.weakened += edited.intersection(weakened_since(session.safeguards, self._root))
        return self._compare({**self._contents(session, last), **before})

    def changes(self, session: Session) -> list[FileChange]:
        """All that the agent has changed in this turn."""
        self._disown_all(session)
        self._record_all(session)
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

    def _record_all(self, session: Session) -> None:
        """Takes whatever differs from the baseline for the agent's."""
        now = self._scan(session)
        self._disown(session, self._edited_by_others(session, now))
        session.arrived = {}
        found = self._baseline(session)
        tracked = {*found, *session.found_besides, *session.written}
        if now != found:
            session.arrived = arrivals(self._root, self._blobs, session, found, now)
            found = self._baseline(session)
        moved = set(found.values())
        session.written = {
            name: digest
            for name in {*found, *now}
            if (digest := now.get(name)) != found.get(name)
            # An old file that was out of sight, as one that git ignored until now, is not new.
            and (name in tracked or digest in moved or not self._is_older(name, session))
        }
        # A team's hooks are committed, so a pull or a checkout may bring other ones.
        arrived = {
            Path(name).as_posix() for name in session.arrived.keys() - session.written.keys()
        }
        if arrived := arrived & session.safeguards.keys():
            on_disk = safeguards_on_disk(self._root, Path(session.start))
            session.safeguards |= {name: on_disk[name] for name in arrived & on_disk.keys()}
        session.weakened = weakened_since(session.safeguards, self._root)

    def _record_interrupted(self, session: Session) -> None:
        """Records the writes of commands that never ended. The user may have typed since.

        They are the changed files that a command names, or else those changed soon after it began.
        """
        earlier = session.written
        self._record_all(session)
        changed = {name for name, left in session.written.items() if earlier.get(name, "") != left}
        claimed = set[str]()
        for began, patterns in session.commands:
            named = {n for n in changed if any(fnmatch(Path(n).name, each) for each in patterns)}
            limit = began + _INTERRUPTED_NS
            claimed |= named or {name for name in changed if self._changed_ns(name) < limit}
        session.written = earlier | {name: session.written[name] for name in claimed}

    def _disown_all(self, session: Session) -> None:
        """Unless a command may be running, what has changed unannounced is not the agent's."""
        if session.commands:
            return
        now = self._scan(session)
        self._disown(session, dict.fromkeys(self._baseline(session)) | now)
        on_disk = safeguards_on_disk(self._root, Path(session.start))
        session.safeguards |= {n: on_disk[n] for n in on_disk if n not in session.weakened}

    def _disown(self, session: Session, now: Mapping[str, str | None]) -> None:
        """Moves the baseline up to these hashes, except in files that the agent has written."""
        found, edited = self._baseline(session), self._edited_by_others(session, now)
        for name, digest in now.items():
            if name not in session.written and digest != found.get(name):
                session.found_besides[name] = digest
                session.arrived.pop(name, None)
                if name not in edited and name not in session.by_others:
                    session.by_others.append(name)

    def _edited_by_others(
        self, session: Session, now: Mapping[str, str | None]
    ) -> dict[str, str | None]:
        """The files that are just as another conversation's edit left them during this turn."""
        return {
            name: digest
            for name, (key, digest, time_ns) in self._last_edits.items()
            if key != session.key and time_ns > session.found_ns and now.get(name) == digest
        }

    def _scan(self, session: Session) -> Manifest:
        tracked = {*self._baseline(session), *session.found_besides, *session.written}
        return self._blobs.scan(self._user_settings(session), tracked)

    def _changed_ns(self, name: str) -> int:
        """When the file changed; 0 if it is gone."""
        stamp = stamp_of(self._root / name)
        return max(stamp.changed_ns, stamp.modified_ns) if stamp else 0

    def _baseline(self, session: Session) -> Manifest:
        found = {**self._manifest(session.found), **session.found_besides, **session.arrived}
        return {name: digest for name, digest in found.items() if digest}

    def _is_older(self, name: str, session: Session) -> bool:
        return 0 < self._changed_ns(name) < session.found_ns - CLOCK_STEP_NS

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
