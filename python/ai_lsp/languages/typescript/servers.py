"""TypeScript 7, and an older TypeScript for projects that 7 would reject or misread."""

import asyncio
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding
from ai_lsp.languages.registry import extension_of, language_id
from ai_lsp.languages.typescript import diagnostics, tsconfig
from ai_lsp.languages.typescript.diagnostics import is_javascript, is_own_code
from ai_lsp.languages.typescript.evidence import declared_in
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.install import Installer, Package
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles
from ai_lsp.lsp.server import Channel, Diagnostics, Launch, NewFiles, Server, on_node
from ai_lsp.system.files import saved
from ai_lsp.system.platforms import EXE
from ai_lsp.system.processes import communicate, spawn

_PACKAGES = Path(__file__).with_name("packages")
TYPESCRIPT = Package(_PACKAGES / "typescript", "TypeScript", runs_on_node=False)
OLDER_TYPESCRIPT = Package(_PACKAGES / "older-typescript", "TypeScript for older projects")
LANGUAGES = ("typescript", "typescriptreact", "javascript", "javascriptreact")

_SETTINGS_FILES = ("tsconfig*.json", "jsconfig*.json", "package.json")
_PACKAGE_STAMPS = ("", "@types", ".package-lock.json", ".modules.yaml", ".yarn-integrity")
_TOOLS = (".bin", ".cache", ".pnpm", ".bun", ".store", ".vite", ".tmp")
_PREFERENCES = {
    "includeCompletionsForModuleExports": False,
    "includePackageJsonAutoImports": "off",
}
_UNTYPED_SIDE_EFFECT = 2882
_SHOW_CONFIG_SECONDS = 60
# An option with a wrong type or value.
_BAD_OPTION = re.compile(r"error TS(?:5024|6046): (.*)")


def server_for(path: Path, files: ProjectFiles) -> Server:
    folder = files.nearest(path, lambda above: files.has(above, *tsconfig.NAMES, "package.json"))
    server = files.once(_server_in, folder)
    if not files.uses_own_checkers or not server.configs:
        return server
    configs = (files.once(tsconfig.read, file) for file in server.configs)
    is_checked = not is_javascript(path) or any(each.options.get("checkJs") for each in configs)
    return (is_checked and files.once(_own_server_in, folder)) or server


@dataclass(frozen=True)
class ScriptServer(Server):
    configs: tuple[Path, ...] = ()
    workspace: Path | None = None  # One process holds all of a workspace's projects.
    own_program: Path | None = None  # Of the TypeScript that the project has installed.

    settings_files = _SETTINGS_FILES

    @property
    def title(self) -> str:
        return "TypeScript"

    @property
    def folder(self) -> Path:
        return self.workspace or self.project.root

    @property
    def is_projects_own(self) -> bool:
        return self.own_program is not None

    @property
    def process(self) -> Hashable:
        return super().process, self.own_program

    def reads(self, path: Path) -> bool:
        return language_id(path) in LANGUAGES

    def depends_on(self) -> Iterable[Path]:
        yield from self.configs
        for folder in (self.project.root, *self.project.root.parents):
            if folder == self.project.root or (folder / "package.json").exists():
                yield from (folder / "node_modules" / name for name in _PACKAGE_STAMPS)
                yield from _generated_types(folder)

    def preamble(self, path: Path) -> str:
        return "// @ts-check\n" if is_javascript(path) else ""

    def content(self, path: Path, preamble: str, text: str) -> str:
        # A shebang is valid only on the first line.
        return preamble + ("//" + text[2:] if preamble and text.startswith("#!") else text)

    def added_extension(self, path: Path) -> str:
        return "" if path.suffix else extension_of(language_id(path))

    def language(self, path: Path) -> str:
        return language_id(path)

    def classify(
        self, finding: Finding, diagnostic: Json, project: Project, text: str
    ) -> Finding | None:
        return diagnostics.classified(finding, project, text)

    async def prepare(self, channel: Channel, path: Path, files: ProjectFiles) -> None:
        await self._config_of(channel, path)

    async def describe(self, channel: Channel, path: Path, files: ProjectFiles) -> Project:
        return self.described(await self._config_of(channel, path), path, channel, files)

    def described(self, name: str, path: Path, channel: Channel, files: ProjectFiles) -> Project:
        """The project of a file that the config of this name covers."""
        if not name.endswith(".json"):
            return replace(self.project, is_left_out=bool(self.configs))
        config = files.once(tsconfig.read, channel.view.original(Path(name)))
        is_on = bool(config.options.get("checkJs")) or not is_javascript(path)
        is_checked = is_on and not config.lacks_base
        return replace(self.project, is_enforced=is_checked, is_type_checked=is_checked)

    async def _config_of(self, channel: Channel, path: Path) -> str:
        if (name := channel.memo.get(path)) is None:
            name = channel.memo[path] = await self._config_name(channel, path)
        return name

    async def _config_name(self, channel: Channel, path: Path) -> str:
        document = {"textDocument": {"uri": channel.uri(path)}}
        return str((await channel.request("custom/projectInfo", document))["configFilePath"])


@dataclass(frozen=True)
class TypeScript(ScriptServer):
    # Before version 6, every package in @types was global, and assets needed no types.
    ambient_types: tuple[str, ...] = ()
    imports_assets_freely: bool = False

    package = TYPESCRIPT
    new_files = NewFiles.IMPORTED

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        program = self.own_program or _native_program(await installer.modules(TYPESCRIPT))
        if not program:
            raise CheckerError(
                f"{TYPESCRIPT.modules} has no TypeScript for this machine. Delete it."
            )
        preferences = {
            "disableAutomaticTypeAcquisition": True,
            "tsserver": {"automaticTypeAcquisition": {"enabled": False}},
            "suggest": {"autoImports": False},
            "reportStyleChecksAsWarnings": True,
        }
        return Launch(
            (str(program), "--lsp", "--stdio"),
            options={"disablePushDiagnostics": True, "userPreferences": preferences},
            configuration={"js/ts": preferences, "typescript": preferences},
        )

    async def prepare(self, channel: Channel, path: Path, files: ProjectFiles) -> None:
        if self.configs:
            await _refuse_bad_options(channel.launch.command[0], self.configs[0], channel.view)
        await super().prepare(channel, path, files)

    async def survey(
        self, channel: Channel, paths: Sequence[Path], files: ProjectFiles
    ) -> Diagnostics:
        """Opens as few files as will do, since each opening makes the server reload a project."""
        names = [""] * len(paths)
        if self.configs:
            names = await asyncio.gather(*(self._config_of(channel, path) for path in paths))
        configs = {
            path: name for path, name in zip(paths, names, strict=True) if name.endswith(".json")
        }
        channel.open([path for path in paths if path not in configs], blank_first=True)
        # One file's preamble brings the ambient types to its whole project.
        one_of_each = {name: path for path, name in configs.items()} if self.ambient_types else {}
        channel.open([*one_of_each.values(), *filter(is_javascript, configs)])
        found = await asyncio.gather(*(self.diagnostics(channel, path, files) for path in paths))
        return dict(zip(paths, found, strict=True))

    def reads(self, path: Path) -> bool:
        is_data = language_id(path) == "json" and not any(map(path.match, _SETTINGS_FILES))
        return is_data or super().reads(path)

    def preamble(self, path: Path) -> str:
        types = () if language_id(path) == "json" else self.ambient_types
        return super().preamble(path) + "".join(f'/// <reference types="{n}" />\n' for n in types)

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        excused = _UNTYPED_SIDE_EFFECT if self.imports_assets_freely else None
        found = await channel.pull(path)
        return [it for it in found if it.get("code") != excused or is_own_code(it["message"])]


@dataclass(frozen=True)
class OlderTypeScript(ScriptServer):
    has_references: bool = False

    package = OLDER_TYPESCRIPT

    def needs_its_place(self, text: str) -> bool:
        """It looks for a file in the configs that its own refers to only if it is on the disk."""
        return self.has_references

    def reload_request(self, changed: Iterable[Path]) -> tuple[str, Json] | None:
        # It watches the disk itself, and may answer before it has noticed.
        if any(language_id(path) in (*LANGUAGES, "json") for path in changed):
            return _tsserver_request("reloadProjects", {}, {"expectsResult": False})
        return None

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        modules = await installer.modules(OLDER_TYPESCRIPT)
        tsserver = self.own_program or modules / "typescript/lib/tsserver.js"
        loose = {"strict": False, "strictNullChecks": False, "target": "ESNext"}
        return on_node(
            installer,
            modules / "typescript-language-server/lib/cli.mjs",
            options={
                "disableAutomaticTypingAcquisition": True,
                "preferences": _PREFERENCES,
                "tsserver": {"path": str(tsserver), "useSyntaxServer": "never"},
            },
            initial_notifications={
                "workspace/didChangeConfiguration": {
                    "settings": {"implicitProjectConfiguration": loose}
                }
            },
        )

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        # Its pushed findings come in instalments and without a version, so they prove nothing.
        return [
            {
                "range": {
                    edge: {"line": entry[edge]["line"] - 1, "character": entry[edge]["offset"] - 1}
                    for edge in ("start", "end")
                },
                "severity": _older_severity(entry),
                "code": entry["code"],
                "message": entry["text"],
            }
            for command in ("syntacticDiagnosticsSync", "semanticDiagnosticsSync")
            for entry in await self._ask_tsserver(channel, command, path)
        ]

    async def _config_name(self, channel: Channel, path: Path) -> str:
        return str((await self._ask_tsserver(channel, "projectInfo", path))["configFileName"])

    async def _ask_tsserver(self, channel: Channel, command: str, path: Path) -> Json:
        reply = await channel.request(*_tsserver_request(command, {"file": channel.uri(path)}))
        if not reply or reply.get("body") is None:
            raise CheckerError(f"TypeScript gave no report on {path.name}.")
        return reply["body"]


def _server_in(folder: Path, files: ProjectFiles) -> ScriptServer:
    project = Project(folder, "typescript")
    file = tsconfig.nearest(folder, files)
    configs = tsconfig.with_references(file, files) if file else []
    sources = tuple(dict.fromkeys(path for config in configs for path in reversed(config.files)))
    major = tsconfig.major_version(folder, files)
    in_use = [config.options for config in configs if config.options or len(configs) == 1]
    # Version 6 turned `strict` on by default, and 7 misreads the types that were made for 4.
    is_lenient = (
        any("strict" not in options for options in in_use) and file and file.stem == "tsconfig"
    )
    is_misread = configs and major and (major < 5 or (major < 6 and is_lenient))
    workspace = files.root if folder.is_relative_to(files.root) else None
    if is_misread or any(config.has_removed_options for config in configs):
        own = None if files.programs.untrusted else _own_tsserver(folder, files)
        return OlderTypeScript(project, sources, workspace, own, has_references=len(configs) > 1)
    if configs and major and major >= 6:
        return TypeScript(project, sources, workspace)
    has_chosen_types = in_use and all("types" in options for options in in_use)
    return TypeScript(
        project,
        sources,
        workspace,
        ambient_types=() if has_chosen_types else _installed_types(folder, files),
        imports_assets_freely=not any(o.get("noUncheckedSideEffectImports") for o in in_use),
    )


def _own_server_in(folder: Path, files: ProjectFiles) -> ScriptServer | None:
    """The TypeScript that the project has installed, unless it is the same as ours."""
    ours = files.once(_server_in, folder)
    if tsserver := _own_tsserver(folder, files):
        file = tsconfig.nearest(folder, files)
        has_references = bool(file and tsconfig.with_references(file, files)[1:])
        return OlderTypeScript(ours.project, ours.configs, ours.workspace, tsserver, has_references)
    manifest = tsconfig.installed_package("typescript/package.json", folder, files)
    if not manifest or tsconfig.manifest(manifest, files).get("version") == TYPESCRIPT.version:
        return None
    program = _native_program(manifest.resolve().parents[1])
    return TypeScript(ours.project, ours.configs, ours.workspace, program) if program else None


def _own_tsserver(folder: Path, files: ProjectFiles) -> Path | None:
    found = tsconfig.installed_package("typescript/lib/tsserver.js", folder, files)
    return found and found.resolve()  # The packages of a workspace may each link to the same.


def _native_program(modules: Path) -> Path | None:
    return next(modules.glob(f"@typescript/*/lib/tsc{EXE}"), None)


def _generated_types(folder: Path) -> Iterator[Path]:
    """What a generator may rewrite with no installation: a declared package, or a hidden folder."""
    manifest, modules = folder / "package.json", folder / "node_modules"
    packages = [
        (modules / name).resolve() for name in declared_in(saved(manifest) or "{}", manifest)
    ]
    stores = {
        above for each in packages for above in each.parents[:2] if above.name == modules.name
    }
    hidden = [
        it for store in {modules, *stores} for it in store.glob(".*") if it.name not in _TOOLS
    ]
    yield from (*stores, *(each / "index.d.ts" for each in packages))
    yield from (
        file for each in hidden for name in ("*.d.ts", "*/*.d.ts") for file in each.glob(name)
    )


def _installed_types(folder: Path, files: ProjectFiles) -> tuple[str, ...]:
    stores = (above for above in (folder, *folder.parents) if files.has(above, "node_modules"))
    names = {name for above in stores for name in files.names(above / "node_modules/@types")}
    return tuple(sorted(name for name in names if re.fullmatch(r"\w[\w.-]*", name)))


def _tsserver_request(*arguments: Json) -> tuple[str, Json]:
    command = {"command": "typescript.tsserverRequest", "arguments": arguments}
    return "workspace/executeCommand", command


def _older_severity(entry: Json) -> int:
    if entry["category"] != "error":
        return 2 if entry["category"] == "warning" else 4
    return 2 if entry["code"] in diagnostics.STYLE else 1


async def _refuse_bad_options(program: str, config: Path, view: PathMapper) -> None:
    """The server would go on without such an option, and check less than the project asks."""
    process = await spawn([program, "--project", str(view.locate(config)), "--showConfig"])
    try:
        output, _ = await communicate(process, _SHOW_CONFIG_SECONDS)
    except TimeoutError:
        raise CheckerError(f"TypeScript could not list the files of {config} in time.") from None
    if fault := _BAD_OPTION.search(output.decode(errors="replace")):
        raise MisconfiguredError(f"{config} is broken: {fault[1].strip()}")
