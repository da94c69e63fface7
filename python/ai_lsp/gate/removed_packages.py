"""Imports of a package that a change has taken out of its manifest and of the environment.

Both sides are checked in today's environment, so the old one seems to lack the package too.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.checking import Checking, built_in, family_checking
from ai_lsp.lsp.trial import Trial


class RemovedPackages:
    def __init__(self, changes: Iterable[FileChange], trial: Trial) -> None:
        self._trial = trial
        self._removed: list[tuple[Checking, str]] = []
        for change in changes:
            undoing = FileChange(change.old_path, change.after, change.before)
            for checking in built_in().values():
                with suppress(CheckerError):
                    packages = checking.uninstalled_packages(undoing, trial.files)
                    self._removed += ((checking, package) for package in packages)

    def importers(self) -> list[Path]:
        """It reads many files, so it belongs in a thread."""
        sources = self._trial.source_files() if self._removed else ()
        return [path for path in sources if self._is_imported(path, self._trial.peek(path))]

    def explain(self, finding: Finding) -> bool:
        place = finding.place
        is_import = finding.kind is Kind.MISSING_IMPORT
        return is_import and self._is_imported(place.path, place.source_line)

    def _is_imported(self, path: Path, code: str) -> bool:
        own = family_checking(path, self._trial.files.settings)
        return any(
            checking is own and checking.imports_package(code, package)
            for checking, package in self._removed
        )
