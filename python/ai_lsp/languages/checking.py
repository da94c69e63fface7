"""What the gate asks of a language that has a checker, and which language takes which file."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import CheckerError
from ai_lsp.languages.evidence import Evidence
from ai_lsp.languages.leniency import Table
from ai_lsp.languages.registry import language_of, languages
from ai_lsp.lsp.command import Command
from ai_lsp.lsp.install import CheckerState, NotInstalledError, Package
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.trial import Trial
from ai_lsp.settings.schema import Settings
from ai_lsp.system.programs import Programs

Read = Callable[[Path], str | None]


@dataclass(frozen=True)
class Suppressions:
    """The comments and decorators that silence a language's checkers.

    In `pattern`, the directive is the group `line` if it covers its own line, `below` or
    `decorator` if it covers the next line of code, and `file` if it covers all. `rules` narrows it.
    """

    pattern: re.Pattern[str]
    clues: tuple[str, ...]  # Every match holds one of these, which are quicker to search for.
    # Types whose members real code uses undeclared, under a suppression.
    global_types: tuple[str, ...] = ()


class Checking:
    """The `CHECKING` of a language's folder. Only `server_for` has no default."""

    is_data: ClassVar[bool] = False  # Its server knows only an outline and the syntax.
    packages: ClassVar[tuple[Package, ...]] = ()
    is_on_demand: ClassVar[bool] = False  # Its packages are only for workspaces with its files.
    suppressions: ClassVar[Suppressions | None] = None
    evidence_type: ClassVar[type[Evidence]] = Evidence
    # Endings of the files that configure its server, and of the data that its code imports.
    configured_by: ClassVar[tuple[str, ...]] = ()
    imported_data: ClassVar[tuple[str, ...]] = ()
    # For `doctor`: the name and text of a file that a working checker objects to.
    faulty_sample: ClassVar[tuple[str, str] | None] = None

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        raise NotImplementedError

    def commands(self, root: Path, files: ProjectFiles) -> Sequence[Command]:
        """The project's own checkers, which decide a finished change in a trusted workspace."""
        return ()

    def takes_over(self, path: Path, files: ProjectFiles) -> bool:
        """Whether it also checks this file of its language's host, whose project uses it."""
        return False

    def find_tools(self, programs: Programs) -> list[Path]:
        """The user's own programs that it needs. A `NotInstalledError` says how to get one."""
        return []

    def states(self) -> list[CheckerState]:
        """Whether each of its programs is installed."""
        return [package.state for package in self.packages]

    def can_check(self, path: Path, text: str) -> bool:
        return True

    def project_root(self, path: Path, files: ProjectFiles) -> Path:
        """The folder whose files are checked together with this one."""
        return files.nearest(path, lambda folder: False)

    def dependencies(self, root: Path, sources: Sequence[Path], trial: Trial) -> set[Path | str]:
        """The files, folders and module names that a project uses. It runs in a thread."""
        return set()

    def module_names(self, sources: Sequence[Path], files: ProjectFiles) -> set[str]:
        """The names by which other projects' `dependencies` may mean these files."""
        return set()

    def within_reach(
        self, sources: Sequence[Path], changed: Sequence[Path], trial: Trial
    ) -> Sequence[Path]:
        """Those of a project's files that a finished change has checked. It runs in a thread."""
        return sources

    def stand_ins(self, changes: Sequence[FileChange], root: Path) -> Iterable[FileChange]:
        """Other texts for unchanged files that would hide from the checker what a change breaks."""
        return ()

    def declared_packages(self, path: Path, text: str | None) -> set[str]:
        """Those that any file with this text declares."""
        return set()

    def uninstalled(self, packages: set[str], manifest: Path, files: ProjectFiles) -> set[str]:
        """Those of a manifest's packages that its environment lacks."""
        return set()

    def uninstalled_packages(self, change: FileChange, files: ProjectFiles) -> set[str]:
        """Those that a change to any file declares, and that are not installed."""
        old, new = (self.declared_packages(change.path, it) for it in (change.before, change.after))
        return self.uninstalled(new - old, change.path, files) if new - old else set()

    def imports_package(self, code: str, package: str) -> bool:
        """Whether the code has an import that one of the `uninstalled_packages` would serve."""
        return False

    def changes_settings(self, change: FileChange) -> bool:
        """Whether the checker works differently after this change to a file of settings."""
        return False

    def is_settings_file(self, path: Path, text: str) -> bool:
        """Whether the file can make the checks more lenient."""
        return False

    def settings_in_force(self, path: Path, root: Path, read: Read) -> Table | None:
        """The settings that hold where this file of settings lies, even if it does not exist."""
        raise NotImplementedError

    def loosened(self, old: Table | None, new: Table | None) -> Iterator[str]:
        """A sentence for each way in which the new settings let more errors through."""
        raise NotImplementedError


@cache
def built_in() -> Mapping[str, Checking]:
    """By the name of each language that has a checker."""
    modules = {language.name: language.module("checking") for language in languages()}
    return {name: module.CHECKING for name, module in modules.items() if module}


def checking_for(path: Path, settings: Settings) -> Checking | None:
    """A server that the user added comes before a built-in one."""
    if settings.languages:
        from ai_lsp.languages.generic import custom_checking

        if custom := custom_checking(path, settings):
            return custom
    return built_in_for(path)


def checking_in_project(path: Path, files: ProjectFiles) -> Checking | None:
    """The same, but Vue's for a script in a project with Vue's components."""
    checking = checking_for(path, files.settings)
    guests = (guest for guest, host in _hosts().items() if host is checking)
    return next((guest for guest in guests if guest.takes_over(path, files)), checking)


def family_checking(path: Path, settings: Settings) -> Checking | None:
    """The one that knows the projects in which the file lies: TypeScript's, for a component."""
    checking = checking_for(path, settings)
    return next((host for guest, host in _hosts().items() if guest is checking), checking)


@cache
def _hosts() -> Mapping[Checking, Checking]:
    return {built_in()[each.name]: built_in()[each.host] for each in languages() if each.host}


def built_in_for(path: Path) -> Checking | None:
    return built_in().get(language_of(path).name)


def covers(path: Path, settings: Settings) -> bool:
    return checking_for(path, settings) is not None


def why_unavailable(path: Path, settings: Settings, programs: Programs) -> str:
    """Why the file's checker cannot run here, which leaves only its syntax to check."""
    try:
        if checking := checking_for(path, settings):
            checking.find_tools(programs)
    except NotInstalledError as error:
        return str(error)
    return ""


def is_data(path: Path) -> bool:
    checking = built_in_for(path)
    return checking is not None and checking.is_data


def is_read(path: Path, settings: Settings) -> bool:
    """Whether some server may read the file. A user's own server may read any."""
    if settings.languages or covers(path, settings):
        return True
    return any(path.name.endswith(checking.configured_by) for checking in built_in().values())


def server_for(path: Path, files: ProjectFiles) -> Server:
    if checking := checking_in_project(path, files):
        return checking.server_for(path, files)
    raise CheckerError(f"There is no checker for {path.name}.")
