"""What AI LSP must know about one kind of language server."""

import asyncio
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fnmatch import fnmatch
from pathlib import Path
from typing import ClassVar, Protocol

from ai_lsp.domain.findings import Finding
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.install import NODE_ENVIRONMENT, Installer, Package, node_program
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.system.processes import child_environment

Diagnostics = dict[Path, list[Json]]


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)  # Empty text unsets a variable.
    options: Json = None  # For `initialize`.
    configuration: Mapping[str, Json] = field(default_factory=dict)  # By section.
    initial_notifications: Mapping[str, Json] = field(default_factory=dict)
    folder: Path | None = None  # To run in, if it matters.

    def variables(self, **defaults: str) -> dict[str, str]:
        """The process's whole environment."""
        merged = {**child_environment(), **defaults, **self.environment}
        return {name: value for name, value in merged.items() if value}


class Channel(Protocol):
    """A running server that holds the texts of the asking trial."""

    view: PathMapper
    launch: Launch
    memo: dict[Path, str]  # Forgotten when the disk changes.
    overlooked: set[Path]  # Always open. See `Server.overlooked`.
    error_messages: list[str]  # Errors that it meant to show to the user.
    trouble: str  # What it reports as wrong with the project that it has loaded.

    def uri(self, path: Path) -> str: ...

    def text(self, path: Path) -> str: ...

    def open(self, paths: Sequence[Path], *, blank_first: bool = False) -> None: ...

    def reload(self) -> None: ...

    async def request(self, method: str, params: Json) -> Json: ...

    async def pull(self, path: Path) -> list[Json]: ...

    async def pull_once(self, path: Path, text: str) -> list[Json]: ...

    async def pull_workspace(self) -> Diagnostics: ...

    async def pull_or_await(self, path: Path, quiet_seconds: float) -> list[Json]: ...

    async def until_idle(self) -> None: ...


class NewFiles(Enum):
    """What a server makes of a file that exists only as an overlay."""

    IMPORTED = auto()
    CHECKED_ALONE = auto()


@dataclass(frozen=True)
class Server:
    """A server for one project."""

    project: Project

    package: ClassVar[Package | None] = None  # What must be downloaded before it can start.
    new_files: ClassVar[NewFiles] = NewFiles.CHECKED_ALONE
    # Whether a file that it once found missing stays so until it hears of a creation.
    remembers_absence: ClassVar[bool] = False
    # Whether it takes in news of the disk in the background, so that changed files must be opened.
    reads_disk_late: ClassVar[bool] = False
    # A text that it treats like no file at all. That spares a deletion the copy of the workspace.
    deleted_text: ClassVar[str | None] = None
    # Whether it may answer before it has loaded the project, so that its canary is tried again.
    answers_early: ClassVar[bool] = False
    # A sentence on the errors that it never finds, and that its project's command line does.
    misses: ClassVar[str] = ""
    # Long requests at which it goes on working when they are cancelled.
    unstoppable_requests: ClassVar[tuple[str, ...]] = ()
    # Patterns for the names of files that configure it.
    settings_files: ClassVar[tuple[str, ...]] = ()
    # How many files one call of `survey` takes.
    survey_size: ClassVar[int] = 200

    @property
    def title(self) -> str:
        return self.project.checker

    @property
    def is_projects_own(self) -> bool:
        """Whether the program is one that the project has installed."""
        return False

    @property
    def folder(self) -> Path:
        """The server's workspace folder. Projects that have the same share a process."""
        return self.project.root

    @property
    def process(self) -> Hashable:
        return type(self).__name__, self.project.checker, self.folder

    @property
    def writes_in_project(self) -> bool:
        """If so, it is run only on a copy of the workspace."""
        return False

    def canary(self, text: str) -> str:
        """A broken version of a file. No answer is believed until the server objects to one."""
        return "{[(\n"

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        raise NotImplementedError

    async def prepare(self, channel: Channel, path: Path, files: ProjectFiles) -> None:
        """Loads the project of an open file, and raises if its settings cannot be used."""

    def language(self, path: Path) -> str:
        """The identifier under which the server knows the file's dialect."""
        raise NotImplementedError

    def reads(self, path: Path) -> bool:
        """Whether this file can change the server's answers about others."""
        return False

    def overlooked(self, paths: Iterable[Path], ignored: Collection[Path]) -> set[Path]:
        """Those of the files that it sees only while they are open. It may run in a thread.

        `ignored` are the files that git tracks although a .gitignore names them.
        """
        return set()

    def is_setting(self, path: Path) -> bool:
        is_named_so = any(fnmatch(path.name, pattern) for pattern in self.settings_files)
        return is_named_so and self.project.root.is_relative_to(path.parent)

    def reload_request(self, changed: Iterable[Path]) -> tuple[str, Json] | None:
        """A method and its parameters, if news of these changes on disk is not enough."""
        return None

    def depends_on(self) -> Iterable[Path]:
        """Files and folders, such as installed packages, whose change calls for a restart."""
        return ()

    def preamble(self, path: Path) -> str:
        """Whole lines that the server gets before the file's text."""
        return ""

    def content(self, path: Path, preamble: str, text: str) -> str:
        """What the server gets for a file. Every line and column of `text` must keep its place."""
        return preamble + text

    def added_extension(self, path: Path) -> str:
        """For a file that the server would not know by its name, and so sees only while open."""
        return ""

    def needs_its_place(self, text: str) -> bool:
        """Whether a new file with this text is misjudged unless it really exists."""
        return False

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        return await channel.pull(path)

    async def survey(
        self, channel: Channel, paths: Sequence[Path], files: ProjectFiles
    ) -> Diagnostics:
        """The diagnostics of many files, which need not be open, in the quickest way."""
        channel.open(paths)
        found = await asyncio.gather(*(self.diagnostics(channel, path, files) for path in paths))
        return dict(zip(paths, found, strict=True))

    def added_findings(
        self, path: Path, text: Callable[[Path], str], sources: Callable[[], Sequence[Path]]
    ) -> list[Finding]:
        """What we know to be wrong in a file, and the server cannot."""
        return []

    def classify(
        self, finding: Finding, diagnostic: Json, project: Project, text: str
    ) -> Finding | None:
        """The finding with its kind, or None if it does not apply to such a file."""
        raise NotImplementedError

    def blind_spot(self, diagnostics: Sequence[Json], channel: Channel) -> str:
        """A sentence on what it cannot have seen in a file with these diagnostics, if anything."""
        return ""

    async def describe(self, channel: Channel, path: Path, files: ProjectFiles) -> Project:
        """The project, with what holds for this file of it."""
        return self.project


def on_node(installer: Installer, script: Path, **details: Json) -> Launch:
    node = node_program(installer.programs)
    return Launch((node, str(script), "--stdio"), NODE_ENVIRONMENT, **details)
