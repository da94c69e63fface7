"""Imports of a package that a change has taken out of its manifest and of the environment.

Both sides are checked in today's environment, so the old one seems to lack the package too.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.checking import Checking, built_in, family_checking, is_data
from ai_lsp.lsp.trial import Trial

_PROSE = (".md", ".rst")
_WORD = re.compile(r"@[\w.-]+/[\w.-]+|[\w.-]+")


class RemovedPackages:
    def __init__(self, changes: Sequence[FileChange], trial: Trial) -> None:
        self._changes, self._trial = changes, trial
        self._removed: list[tuple[Checking, Path, str]] = []  # Each with its manifest's folder.
        for change, checking in product(changes, built_in().values()):
            with suppress(CheckerError):
                for package in self._taken_away(change, checking):
                    if not self._may_be_declared(package):
                        self._removed.append((checking, change.old_path.parent, package))

    def importers(self) -> list[Path]:
        """It reads many files, so it belongs in a thread."""
        sources = self._trial.source_files() if self._removed else ()
        return [path for path in sources if self._is_imported(path, self._trial.peek(path))]

    def explain(self, finding: Finding) -> bool:
        place = finding.place
        is_import = finding.kind is Kind.MISSING_IMPORT
        return is_import and self._is_imported(place.path, place.source_line)

    def _taken_away(self, change: FileChange, checking: Checking) -> set[str]:
        """Where none of the other packages is installed either, an absence shows nothing."""
        manifest, files = change.old_path, self._trial.files
        kept = checking.declared_packages(manifest, change.after)
        dropped = checking.declared_packages(manifest, change.before) - kept
        if not dropped or not (gone := checking.uninstalled(dropped, manifest, files)):
            return set()
        return set() if kept and checking.uninstalled(kept, manifest, files) == kept else gone

    def _may_be_declared(self, package: str) -> bool:
        """The package may have moved to a list that we do not know, or given way to a fork."""
        name = re.compile(r"[-_.]".join(map(re.escape, package.split("-"))), re.IGNORECASE)
        return any(map(name.match, self._new_words))

    @cached_property
    def _new_words(self) -> set[str]:
        """Those that the change brings into files that are neither prose nor code."""
        words: set[str] = set()
        for change in self._changes:
            path = change.path
            if path.suffix in _PROSE or (self._trial.covers(path) and not is_data(path)):
                continue
            old, new = (set(_WORD.findall(text or "")) for text in (change.before, change.after))
            words |= new - old
        return words

    def _is_imported(self, path: Path, code: str) -> bool:
        own = family_checking(path, self._trial.files.settings)
        return any(
            checking is own and folder in path.parents and checking.imports_package(code, package)
            for checking, folder, package in self._removed
        )
