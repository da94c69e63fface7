"""What the task agent knows of a language: how its tests run, and what a change must leave alone.

Projects mix languages, so a task applies every toolchain to every file and command.
"""

import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ai_lsp.languages.registry import languages
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import saved
from ai_lsp.system.mirror import Mirror

Item = TypeVar("Item")
Patterns = Sequence[str]  # Regular expressions, any of which may match.

# A manifest in these folders is sample data, or somebody else's.
_NOT_A_PROJECT = re.compile(
    r"\..*|_*(tests?|testdata|fixtures?|examples?|samples?|templates?|docs?|e2e)_*"
    r"|node_modules|_?vendor(ed)?|third[_-]party",
    re.IGNORECASE,
)


class Command(NamedTuple):
    """A program's arguments, and the folder where it starts, relative to the project's root."""

    argv: tuple[str, ...]
    folder: Path = Path()

    def __str__(self) -> str:
        place = f" (in the folder {self.folder.as_posix()})" if self.folder.parts else ""
        return shlex.join(self.argv) + place


class Suite(NamedTuple):
    """A command that runs tests. With `must_report`, a run that leaves no report has failed."""

    command: Command
    must_report: bool = False


class Environment(NamedTuple):
    """An interpreter with the project's packages, made for a task's copy."""

    folder: Path
    program: Path  # Its folder leads the PATH.
    links: Sequence[Path]  # Those outside the copy through which the program is reached.
    variables: Mapping[str, str]
    settings: Mapping[str, Any]  # What makes the checkers use it.


class Project(NamedTuple):
    """One project in a task's copy."""

    top: Path  # Of the repository.
    root: Path
    folder: Path  # `root`, relative to the task's root.
    files: Sequence[Path]  # Its own, relative to `root`.
    inner: Sequence[Path]  # The projects inside it, relative to `root`.
    environment: Environment | None

    def suite(self, *argv: str, must_report: bool = True) -> Suite:
        return Suite(Command(argv, self.folder), must_report)


class Launch(NamedTuple):
    """A test command that is about to start in `folder`, with the variables the user passes on."""

    argv: Sequence[str]
    folder: Path
    variables: Mapping[str, str]
    environment: Environment | None


class Home(NamedTuple):
    """A tool's folder below the home folder, the variable that moves it, and the parts it needs."""

    folder: str
    variable: str = ""
    parts: Sequence[str] = ("",)


class Manifest(NamedTuple):
    """How to parse a project's file, and which of its dotted keys steer tests or checks."""

    parse: Callable[[str], Any]  # Raises ValueError.
    protected_keys: str
    addable_keys: str = "(?!)"


@dataclass(frozen=True, eq=False)
class Toolchain:
    """Every field is optional. File names are in lower case, except those of manifests."""

    # Finding tests. With `nests`, a project's tests leave out those of the projects inside it.
    is_project: Callable[[Path], bool] = lambda folder: False
    nests: bool = False
    suites: Callable[[Project], list[Suite]] = lambda project: []

    # Getting each test's result, in the form that reporters/ai_lsp_report.py writes.
    with_reporter: Callable[[str, list[str]], list[str]] = lambda program, arguments: arguments
    reporter_variables: Callable[[Launch], Mapping[str, str]] = lambda launch: {}
    # By the suffix of a runner's own report, which lies beside ours and replaces it.
    report_readers: Mapping[str, Callable[[bytes, Path], Iterable[dict[str, Any]]]] = field(
        default_factory=dict
    )
    missing_runner: Patterns = ()  # In the output. The only group is the runner's name.
    build_failure: Patterns = ()

    # Copying a project. `lend` gets the mirror, the task's root, the copied files and a folder of
    # its own. It links the installed packages, and returns environments by project folder.
    lend: Callable[[Mirror, Path, Sequence[str], Path, Settings], Mapping[Path, Environment]] = (
        lambda *_: {}
    )
    caches: Sequence[str] = ()  # Folders that are never copied.
    environment_marks: Sequence[str] = ()  # Nor is a folder that holds one of these.
    built_code: Patterns = ()  # Paths that tests may import although git ignores them.
    litter: Sequence[str] = ()  # What tools leave behind, as in a .gitignore.

    # The sandbox.
    programs: Sequence[str] = ()
    launchers: Sequence[str] = ()  # Programs that start their argument.
    installs: Patterns = ()  # Command lines that manage packages.
    variables: Mapping[str, str] = field(default_factory=dict)
    inherited_variables: Sequence[str] = ()
    cache_variables: Mapping[str, str] = field(default_factory=dict)  # To a folder's name.
    portable_caches: Sequence[str] = ()  # Those of these folders that work in another copy.
    homes: Sequence[Home] = ()
    secret_files: Sequence[str] = ()  # System-wide settings that may hold a token.
    package_folders: Sequence[str] = ()  # Each has its packages' programs in `.bin`.
    library_folders: Sequence[str] = ()  # What an installation has beside `bin`.

    # Files that a change must leave alone.
    test_files: Patterns = ()
    fixture_files: Sequence[str] = ()
    test_configuration: Patterns = ()
    runner_folders: Sequence[str] = ()  # They steer the runner from where it starts.
    editable_configuration: Sequence[str] = ()  # It serves other ends too.
    manifests: Mapping[str, Manifest] = field(default_factory=dict)
    lockfiles: Mapping[str, str] = field(default_factory=dict)  # To the manifest's name.
    generated: Patterns = ()  # Names of files and folders.

    # Code that a change must not add, or must keep.
    debugger_calls: Patterns = ()
    skips: Patterns = ()
    runner_uses: Patterns = ()  # Refused outside tests.
    runner_hooks: Patterns = ()  # Refused in tests.
    inline_tests: Patterns = ()
    assertions: Patterns = ()  # How such a statement begins.
    # Types of the grammar's nodes, beyond those that most grammars share.
    function_nodes: Sequence[str] = ()
    call_nodes: Sequence[str] = ()  # Calls, and the members that they call.
    reference_nodes: Sequence[str] = ()  # What else may stand for a name.


@cache
def toolchains() -> tuple[Toolchain, ...]:
    modules = (language.module("toolchain") for language in languages())
    return tuple(module.TOOLCHAIN for module in modules if module)


def gathered(select: Callable[[Toolchain], Iterable[Item]], *common: Item) -> tuple[Item, ...]:
    """One field's items from every toolchain, followed by those that belong to no language."""
    return (*(item for each in toolchains() for item in select(each)), *common)


def any_of(
    select: Callable[[Toolchain], Patterns], *common: str, flags: int = 0
) -> re.Pattern[str]:
    """One regular expression for all the `gathered` patterns."""
    return re.compile("|".join(gathered(select, *common)), flags)


def inner_projects(
    root: Path, files: Iterable[Path], is_project: Callable[[Path], bool], *, nests: bool = False
) -> list[Path]:
    """The projects below `root`, such as `backend/`. Like `files`, they are relative to it."""
    if not nests and is_project(root):
        return []
    found: list[Path] = []
    for folder in sorted({file.parent for file in files} - {Path()}):
        is_owned = not nests and any(map(folder.is_relative_to, found))
        is_foreign = any(map(_NOT_A_PROJECT.fullmatch, folder.parts))
        if not is_owned and not is_foreign and is_project(root / folder):
            found.append(folder)
    return found


def text_of(path: Path) -> str:
    """A file's text, or nothing if it is missing or is no text."""
    return saved(path) or ""


def script_command(script: Path) -> list[str]:
    """The command for one of our scripts that need the standard library alone."""
    return [str(own_python()), "-I", "-S", str(script)]


def own_python() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()
