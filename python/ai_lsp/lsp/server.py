"""What AI LSP must know about one kind of language server."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar, Protocol

from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.install import NODE_ENVIRONMENT, Installer, node_program
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)  # Empty text unsets a variable.
    options: Json = None  # For `initialize`.
    configuration: Mapping[str, Json] = field(default_factory=dict)  # By section.
    initial_notifications: Mapping[str, Json] = field(
        default_factory=dict
    )  # Notifications to begin with.
    folder: Path | None = None  # To run in, if it matters.


class Channel(Protocol):
    """A running server that holds the file in question."""

    view: PathMapper
    memo: dict[Path, str]  # Forgotten when the disk changes.
    has_proved_itself: bool
    error_messages: list[str]  # Errors that it meant to show to the user.

    def uri(self, path: Path) -> str: ...

    def text(self, path: Path) -> str: ...

    async def request(self, method: str, params: Json) -> Json: ...

    async def pull(self, path: Path) -> list[Json]: ...

    async def pull_once(self, path: Path, text: str) -> list[Json]: ...

    async def pull_or_await(self, path: Path, quiet_seconds: float) -> list[Json]: ...


class NewFiles(Enum):
    """What a server makes of a file that exists only as an overlay."""

    IMPORTED = auto()
    CHECKED_ALONE = auto()


@dataclass(frozen=True)
class Server:
    """A server for one project. Equal values share a process."""

    project: Project

    new_files: ClassVar[NewFiles] = NewFiles.CHECKED_ALONE
    # Whether a file that it once found missing stays so until it hears of a creation.
    remembers_absence: ClassVar[bool] = False
    # Patterns for the names of files that configure it.
    settings_files: ClassVar[tuple[str, ...]] = ()

    @property
    def title(self) -> str:
        return self.project.checker

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        raise NotImplementedError

    def reads(self, path: Path) -> bool:
        """Whether this file can change the server's answers about others."""
        return False

    def reload_request(self, changed: Iterable[Path]) -> tuple[str, Json] | None:
        """A method and its parameters, if news of these changes on disk is not enough."""
        return None

    def depends_on(self) -> Iterable[Path]:
        """Files and folders, such as installed packages, whose change calls for a restart."""
        return ()

    def language(self, path: Path) -> str:
        return language_id(path)

    def preamble(self, path: Path) -> str:
        """Whole lines that the server gets before the file's text."""
        return ""

    def needs_its_place(self, text: str) -> bool:
        """Whether a new file with this text is misjudged unless it really exists."""
        return False

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        return await channel.pull(path)

    def is_syntax(self, diagnostic: Json) -> bool:
        raise NotImplementedError

    async def describe(self, channel: Channel, path: Path, files: ProjectFiles) -> Project:
        return self.project


def on_node(installer: Installer, script: Path, **details: Json) -> Launch:
    node = node_program(installer.programs)
    return Launch((node, str(script), "--stdio"), NODE_ENVIRONMENT, **details)
