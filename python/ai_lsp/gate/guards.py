"""Objections that need no checker: secrets, unreadable code, and ways to silence the gate."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from ai_lsp.changes.difference import Difference
from ai_lsp.domain.edits import FileChange, overlays_of
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Finding, Place, Severity
from ai_lsp.domain.verdicts import Reason, ReasonCode
from ai_lsp.gate.file_kinds import FileKind
from ai_lsp.gate.suppressions import added_suppressions
from ai_lsp.languages.checking import Checking, Read, built_in, built_in_for
from ai_lsp.lsp.config_files import NoObjectError
from ai_lsp.settings.schema import Scope, Settings
from ai_lsp.settings.sources import PROJECT_FILE, with_project_file
from ai_lsp.system.files import saved
from ai_lsp.system.walk import walk

_T = TypeVar("_T")

# In the place of a checker's name.
GUARD = "ai-lsp"

_PERSON = ReasonCode.NEEDS_PERSON
REASONS = {
    "secret-file": Reason("A secret file changes only when a person approves.", _PERSON),
    "suppression": Reason("The change adds a suppression, which a person must approve.", _PERSON),
    "loosened-settings": Reason(
        "The change loosens the checks, which a person must approve.", _PERSON
    ),
    "broken-settings": Reason("The change breaks a file of settings.", ReasonCode.BROKEN_SETTINGS),
    "unreadable": Reason("A changed file cannot be checked.", ReasonCode.UNREADABLE),
}
NEEDS_APPROVAL = frozenset(code for code, reason in REASONS.items() if reason.code is _PERSON)


def objections(files: Sequence[tuple[Difference, FileKind]], root: Path) -> list[Finding]:
    found = []
    settings = _SettingsFiles([difference.change for difference, _ in files], root)
    for difference, kind in files:
        change = difference.change
        whole = Place.of_file(change.path)
        if kind is FileKind.SECRET:
            found.append(_finding(whole, "secret-file", "This file holds secrets."))
        elif kind is FileKind.UNREADABLE:
            found.append(_finding(whole, "unreadable", change.unreadable))
        else:
            try:
                found += [
                    _finding(whole, "loosened-settings", it) for it in settings.loosened(change)
                ]
            except AiLspError as error:
                found.append(_finding(whole, "broken-settings", str(error)))
    checked = [difference for difference, kind in files if kind is FileKind.CHECKED]
    for each in added_suppressions(checked):
        message = f"`{each.directive}` hides errors from the checker."
        found.append(_finding(each.place, "suppression", message))
    return found


class _SettingsFiles:
    """Compares what is in force, not the texts: a new file may override one beside or above it."""

    def __init__(self, changes: Sequence[FileChange], root: Path) -> None:
        self._root = root
        self._old, self._new = overlays_of(changes)

    def loosened(self, change: FileChange) -> Iterator[str]:
        """How the change makes the checks more lenient. It raises if it breaks the file."""
        for path in dict.fromkeys((change.old_path, change.path)):
            if path.name.lower() == PROJECT_FILE:
                yield from self._compare(path, partial(_own_settings, path), _own_loosened)
            for checking in built_in().values():
                is_settings = checking.is_settings_file(path, self._before(path) or "")
                if is_settings and self._governs_old_code(path, checking):
                    load = partial(checking.settings_in_force, path, self._root)
                    yield from self._compare(path, load, checking.loosened)

    def _compare(
        self, path: Path, load: Callable[[Read], _T], loosened: Callable[[_T, _T], Iterator[str]]
    ) -> Iterator[str]:
        try:
            new = load(self._after)
        except AiLspError as error:
            # JSON's own checker says where, a base may be at fault, and a list may be mere data.
            was_object = "{" in (self._before(path) or "").partition("[")[0]
            if path.suffix == ".json" and not (was_object and isinstance(error, NoObjectError)):
                return
            raise
        try:
            old = load(self._before)
        except AiLspError:
            old = load(lambda file: None)  # A mended file is compared with having none.
        yield from loosened(old, new)

    def _governs_old_code(self, path: Path, checking: Checking) -> bool:
        """A project that arrives or leaves whole takes its settings with it."""
        if self._before(path) is not None and self._after(path) is not None:
            return True
        files = walk(path.parent, lambda file: built_in_for(file) is checking).files
        return any(None not in (self._old.get(file, ""), self._new.get(file, "")) for file in files)

    def _before(self, path: Path) -> str | None:
        return self._old[path] if path in self._old else saved(path)

    def _after(self, path: Path) -> str | None:
        return self._new[path] if path in self._new else saved(path)


def _own_settings(path: Path, read: Read) -> Settings:
    return with_project_file(Settings(), read(path) or "")


def _own_loosened(old: Settings, new: Settings) -> Iterator[str]:
    for field in dataclasses.fields(Settings):
        was, now = getattr(old, field.name), getattr(new, field.name)
        if field.metadata["scope"] is Scope.TEAM:
            known = {(each.code, each.path) for each in was}
            for each in now:
                if (each.code, each.path) not in known:
                    yield f"`{field.name}` gains `{each.code}` in `{each.path}`: {each.reason}"
        elif isinstance(was, tuple):
            if not set(was) <= set(now):
                yield f"`{field.name}` loses an entry."
        elif now > was if isinstance(was, int) else now not in (was, "strict"):
            yield f"`{field.name}` goes from {was} to {now}."


def _finding(place: Place, code: str, message: str) -> Finding:
    return Finding(place, Severity.ERROR, GUARD, code, message)
