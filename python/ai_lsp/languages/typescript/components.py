"""What Vue and Svelte share: one server checks a project's components and its scripts together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.checking import Checking
from ai_lsp.languages.registry import language_id
from ai_lsp.languages.typescript import diagnostics, tsconfig
from ai_lsp.languages.typescript.checking import CHECKING as SCRIPTS
from ai_lsp.languages.typescript.checking import SUPPRESSIONS
from ai_lsp.languages.typescript.evidence import ScriptEvidence, declared_packages
from ai_lsp.languages.typescript.servers import ScriptServer
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.install import NODE_ENVIRONMENT, Installer, node_program
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles
from ai_lsp.lsp.server import Channel, Launch, NewFiles, Server

_TYPED_SCRIPT = re.compile(r"""<script\b(?:"[^"]*"|[^>])*?\blang=["']?(tsx?|typescript)\b""")
_USABLE_TYPESCRIPT = (5, 6)  # The makers' tools need its library, which 7 no longer has.


@dataclass(frozen=True)
class ComponentServer(ScriptServer):
    """The project's `checker` is the framework's identifier, extension and package."""

    candidates: tuple[Path, ...] = ()  # The tsconfigs among which its files are shared out.
    own_typescript: Path | None = None
    ungenerated_base: str = ""

    script: ClassVar[Path]
    generator: ClassVar[str]  # The command that writes a base for the tsconfig.
    new_files = NewFiles.IMPORTED

    @property
    def is_projects_own(self) -> bool:
        return self.own_typescript is not None

    @property
    def title(self) -> str:
        return f"TypeScript with {self.project.checker.title()}"

    def canary(self, text: str) -> str:
        """An error of types, in a script and in a component alike."""
        return '//<script lang="ts">\nexport {}; aiLspCanary;\n//</script>\n'

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        assert self.package
        arguments = (self.script, await installer.modules(self.package), self.own_typescript)
        options = {
            "configs": [view.locate(path).as_uri() for path in self.candidates],
            "isTrusted": not installer.programs.untrusted,
        }
        command = (node_program(installer.programs), *(str(each) for each in arguments if each))
        return Launch(command, NODE_ENVIRONMENT, options)

    def reads(self, path: Path) -> bool:
        is_data = language_id(path) == "json" and not any(map(path.match, self.settings_files))
        return is_data or language_id(path) == self.project.checker or super().reads(path)

    def preamble(self, path: Path) -> str:
        return ""

    async def describe(self, channel: Channel, path: Path, files: ProjectFiles) -> Project:
        path_as_script = self._as_script(path, channel.text(path))
        return self.described(await self._config_of(channel, path), path_as_script, channel, files)

    def classify(
        self, finding: Finding, diagnostic: Json, project: Project, text: str
    ) -> Finding | None:
        place = finding.place
        if not finding.code.isdigit():  # It is from the framework's compiler.
            return replace(finding, kind=Kind.SYNTAX if self.is_syntax(finding) else Kind.OTHER)
        as_script = replace(finding, place=replace(place, path=self._as_script(place.path, text)))
        classified = diagnostics.classified(as_script, project, text)
        return classified and replace(classified, place=place)

    def blind_spot(self, diagnostics: Sequence[Json], channel: Channel) -> str:
        base = self.ungenerated_base
        return base and f"The project's tsconfig lacks {base}. Run `{self.generator}`."

    def is_syntax(self, finding: Finding) -> bool:
        """About a finding of the framework's compiler."""
        return True

    def _as_script(self, path: Path, text: str) -> Path:
        """A name that tells whether the file's code is TypeScript or JavaScript."""
        if language_id(path) != self.project.checker:
            return path
        return path.with_suffix(".ts" if _TYPED_SCRIPT.search(text) else ".js")


class ComponentEvidence(ScriptEvidence):
    def is_asset(self, module: str) -> bool:
        return not module.endswith(f".{self.project.checker}") and super().is_asset(module)


class ComponentChecking(Checking):
    identifier: ClassVar[str]
    server_type: ClassVar[type[ComponentServer]]

    is_on_demand = True
    suppressions = SUPPRESSIONS
    evidence_type = ComponentEvidence

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        return files.once(self._server_in, self.project_root(path, files))

    def project_root(self, path: Path, files: ProjectFiles) -> Path:
        return SCRIPTS.project_root(path, files)

    def takes_over(self, path: Path, files: ProjectFiles) -> bool:
        return files.once(self._has_components, self.project_root(path, files))

    def _has_components(self, root: Path, files: ProjectFiles) -> bool:
        """Whether the project's own code has any, and not just its documentation's site."""
        is_installed = tsconfig.installed_package(self.identifier, root, files)
        if not is_installed and self.identifier not in declared_packages(
            root / "any", files, files.text
        ):
            return False
        try:
            configs = _configs(root, files)
        except MisconfiguredError:  # Its server reports that.
            configs = []
        included = [folder for config in configs for folder in config.included] or [root]
        return any(
            self.project_root(path, files) == root and _is_included(path, included)
            for path in files.sources
            if path.suffix == f".{self.identifier}"
        )

    def _server_in(self, root: Path, files: ProjectFiles) -> Server:
        configs = _configs(root, files)
        is_usable = tsconfig.major_version(root, files) in _USABLE_TYPESCRIPT
        own = tsconfig.installed_package("typescript/lib/typescript.js", root, files)
        return self.server_type(
            Project(root, self.identifier),
            tuple(dict.fromkeys(path for config in configs for path in config.files)),
            candidates=tuple(config.files[-1] for config in configs),
            own_typescript=own if is_usable and not files.programs.untrusted else None,
            ungenerated_base=max((config.ungenerated_base for config in configs), default=""),
        )


def _configs(root: Path, files: ProjectFiles) -> list[tsconfig.Tsconfig]:
    file = tsconfig.nearest(root, files)
    return tsconfig.with_references(file, files) if file else []


def _is_included(path: Path, folders: list[Path]) -> bool:
    """A wildcard in a tsconfig passes over hidden folders."""
    below = (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))
    return any(not any(name.startswith(".") for name in each.parts) for each in below)
