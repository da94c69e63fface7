"""Language servers that the user added in their settings."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.findings import Awaits, Finding, Kind
from ai_lsp.languages.checking import Checking
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.discovery import path_with
from ai_lsp.lsp.install import CheckerState, Installer
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.replies import UNNECESSARY
from ai_lsp.lsp.server import Channel, Launch, NewFiles, Server
from ai_lsp.lsp.trial import Trial
from ai_lsp.settings.schema import CustomChecker, Settings

# An unknown server may push its findings in instalments; this much silence ends them.
_QUIET_SECONDS = 0.3
# Without these it writes an index into the workspace, and reads every header from the disk.
_CLANGD = {"background-index": "false", "use-dirty-headers": "true"}


@dataclass(frozen=True)
class CustomChecking(Checking):
    language: str
    checker: CustomChecker

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        is_clangd = Path(self.checker.command[0]).name.startswith("clangd")
        project = Project(self.project_root(path, files), self.language)
        return (Clangd if is_clangd else CustomServer)(project, self.checker)

    def project_root(self, path: Path, files: ProjectFiles) -> Path:
        return files.nearest(path, lambda folder: files.has(folder, *self.checker.root_markers))

    def states(self) -> list[CheckerState]:
        program = self.checker.command[0]
        is_found = bool(shutil.which(os.path.expanduser(program)))  # noqa: PTH111 - keeps `./`.
        remedy = f"Install {program}, or correct `languages.{self.language}` in your settings."
        name = f"{program} ({self.language})"
        return [CheckerState(name, "", is_found, "" if is_found else remedy)]

    def within_reach(
        self, sources: Sequence[Path], changed: Sequence[Path], trial: Trial
    ) -> Sequence[Path]:
        """The changed files' neighbours, and the files that name any of them or their folders.

        Such a server must open each file and be waited for, which rules out a whole project.
        """
        reached, latest = set[Path](), set(changed)
        while latest:
            reached |= latest
            folders = {path.parent for path in latest}
            names = {each.stem for each in (*latest, *folders)}
            mention = re.compile(rf"\b({'|'.join(map(re.escape, names))})\b")
            latest = {
                path
                for path in sources
                if path not in reached
                and (path.parent in folders or mention.search(trial.peek(path)))
            }
        return [path for path in sources if path in reached]


@dataclass(frozen=True)
class CustomServer(Server):
    """The project's `checker` is the language's identifier."""

    checker: CustomChecker

    answers_early = True
    survey_size = 16

    @property
    def title(self) -> str:
        return Path(self.checker.command[0]).name

    def canary(self, text: str) -> str:
        return self.checker.canary or super().canary(text)

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        program, *arguments = self.checker.command
        environment, settings = {}, self.checker.settings
        if (path := Path(program).expanduser()).is_absolute():
            program, environment = str(path), {"PATH": path_with(installer.programs, path)}
        # Some servers ask for their settings, and others wait to be told.
        told = {"workspace/didChangeConfiguration": {"settings": settings}} if settings else {}
        options = self.checker.initialization_options or None
        return Launch((program, *arguments), environment, options, settings, told)

    def is_setting(self, path: Path) -> bool:
        return path.parent == self.project.root and path.name in self.checker.root_markers

    def reads(self, path: Path) -> bool:
        return _takes(self.checker, path)

    def language(self, path: Path) -> str:
        return self.project.checker

    def needs_its_place(self, text: str) -> bool:
        return True

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        await channel.until_idle()
        return await channel.pull_or_await(path, _QUIET_SECONDS)

    def classify(self, finding: Finding, diagnostic: Json, project: Project, text: str) -> Finding:
        """Goes by what the protocol itself says, since the server's messages are unknown."""
        label = f"{diagnostic.get('source')} {finding.code}".lower()
        if "syntax" in label or "parse" in label:
            return replace(finding, kind=Kind.SYNTAX)
        if UNNECESSARY in (diagnostic.get("tags") or ()):
            return replace(finding, kind=Kind.UNUSED, awaits=Awaits.LINES)
        return finding


@dataclass(frozen=True)
class Clangd(CustomServer):
    """It is never run on a copy, since compile_commands.json leads back to the real files."""

    new_files = NewFiles.IMPORTED
    deleted_text = '#error "This file is deleted."\n'

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        launch = await super().launch(installer, view)
        given = {argument.lstrip("-").partition("=")[0] for argument in launch.command[1:]}
        added = (f"--{name}={value}" for name, value in _CLANGD.items() if name not in given)
        return replace(launch, command=(*launch.command, *added))


def custom_checking(path: Path, settings: Settings) -> CustomChecking | None:
    for language, checker in settings.languages.items():
        if _takes(checker, path):
            return CustomChecking(language, checker)
    return None


def _takes(checker: CustomChecker, path: Path) -> bool:
    endings = tuple("." + extension.lstrip("*.").lower() for extension in checker.extensions)
    return path.name.lower().endswith(endings)
