"""Language servers that the user added in their settings."""

import os
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.install import Installer
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Channel, Launch, Server
from ai_lsp.settings.schema import CustomChecker

# An unknown server may push its findings in instalments; this much silence ends them.
_QUIET_SECONDS = 0.3


def takes(checker: CustomChecker, path: Path) -> bool:
    endings = tuple("." + extension.lstrip("*.").lower() for extension in checker.extensions)
    return path.name.lower().endswith(endings)


@dataclass(frozen=True)
class CustomServer(Server):
    """The project's `checker` is the language's identifier."""

    checker: CustomChecker

    @property
    def title(self) -> str:
        return Path(self.checker.command[0]).name

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        program, *arguments = self.checker.command
        if not (path := Path(program).expanduser()).is_absolute():
            return Launch(self.checker.command)
        # Servers often need the tools that are installed beside them, as gopls needs go.
        search_path = os.pathsep.join([installer.programs.search_path(), str(path.parent)])
        return Launch((str(path), *arguments), {"PATH": search_path})

    def reads(self, path: Path) -> bool:
        return takes(self.checker, path)

    def language(self, path: Path) -> str:
        return self.project.checker

    def needs_its_place(self, text: str) -> bool:
        return True

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        return await channel.pull_or_await(path, _QUIET_SECONDS)

    def is_syntax(self, diagnostic: Json) -> bool:
        label = f"{diagnostic.get('source')} {diagnostic.get('code')}".lower()
        return "syntax" in label or "parse" in label
