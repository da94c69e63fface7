"""What AI LSP must know about one kind of language server."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ai_lsp.checkers.connection import Json
from ai_lsp.checkers.install import Installer
from ai_lsp.checkers.project import Project
from ai_lsp.domain.languages import language_of


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    environment: Mapping[str, str] = field(default_factory=dict)
    options: Json = None  # For `initialize`.
    configuration: Mapping[str, Json] = field(default_factory=dict)  # By section.


class Channel(Protocol):
    """A running server, as far as its description needs it."""

    def uri(self, path: Path) -> str: ...

    async def request(self, method: str, params: Json) -> Json: ...

    async def diagnostics(self, path: Path) -> list[Json]: ...


@dataclass(frozen=True)
class Server:
    """A server for one project. Equal values share a process; the defaults suit most servers."""

    project: Project

    @property
    def title(self) -> str:
        return self.project.checker

    @property
    def quiet_seconds(self) -> float:
        """How long a server that pushes findings in instalments must be silent to be done."""
        return 0.0

    async def launch(self, installer: Installer) -> Launch:
        raise NotImplementedError

    def reads(self, path: Path) -> bool:
        """Whether unsaved text of this file can change the server's answers about others."""
        return False

    def depends_on(self) -> Iterable[Path]:
        """Files and folders, such as installed packages, whose change calls for a restart."""
        return ()

    def language(self, path: Path) -> str:
        return language_of(path)

    def preamble(self, path: Path) -> str:
        """Whole lines that the server gets before the file's text."""
        return ""

    async def diagnostics(self, channel: Channel, path: Path) -> list[Json]:
        return await channel.diagnostics(path)

    def is_syntax(self, diagnostic: Json) -> bool:
        return False

    async def describe(self, channel: Callable[[], Awaitable[Channel]], path: Path) -> Project:
        return self.project


def nearest(path: Path, root: Path, markers: Iterable[str]) -> Path:
    """The closest folder above `path` with one of `markers`, else the workspace's root."""
    for folder in path.parents:
        if folder == root or any((folder / marker).exists() for marker in markers):
            return folder
    return root
