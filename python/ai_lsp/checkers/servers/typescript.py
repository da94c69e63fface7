"""TypeScript 7."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.checkers.connection import Json
from ai_lsp.checkers.install import TYPESCRIPT, Installer
from ai_lsp.checkers.project import Project
from ai_lsp.checkers.servers.base import Channel, Launch, Server, nearest
from ai_lsp.domain.languages import language_of
from ai_lsp.settings.schema import Settings

LANGUAGES = ("typescript", "typescriptreact", "javascript", "javascriptreact")


def server_for(path: Path, root: Path, settings: Settings) -> Server:
    return TypeScript(Project(nearest(path, root, ("tsconfig.json",)), "typescript"))


@dataclass(frozen=True)
class TypeScript(Server):
    async def launch(self, installer: Installer) -> Launch:
        program = next((await installer.modules(TYPESCRIPT)).glob("@typescript/*/lib/tsc"))
        own = {"disableAutomaticTypeAcquisition": True}
        return Launch((str(program), "--lsp", "--stdio"), configuration={"typescript": own})

    def reads(self, path: Path) -> bool:
        return language_of(path) in LANGUAGES

    def preamble(self, path: Path) -> str:
        return "// @ts-check\n" if language_of(path).startswith("javascript") else ""

    def is_syntax(self, diagnostic: Json) -> bool:
        return 1000 <= int(diagnostic.get("code", 0)) < 1200

    async def describe(self, channel: Callable[[], Awaitable[Channel]], path: Path) -> Project:
        is_checked = (self.project.root / "tsconfig.json").exists() and not self.preamble(path)
        return replace(self.project, is_type_checked=is_checked)
