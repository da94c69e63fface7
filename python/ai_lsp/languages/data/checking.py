"""The JSON and YAML servers, for outlines and syntax. Neither may fetch or apply a schema."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind, Severity
from ai_lsp.languages.checking import Checking, Suppressions
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.install import Installer, Package
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Channel, Launch, Server, on_node

JSON = Package(Path(__file__).with_name("packages") / "json", "JSON language server")
YAML = Package(Path(__file__).with_name("packages") / "yaml", "YAML language server")

# Helm charts and Jinja templates become YAML only when they are rendered.
_TEMPLATE = re.compile(
    r"""^[ \t]*\{[{%]-?\ *(if|range|with|define|include|for|set)\b
      | ^[^"'\#\n]*(?<!\$)\{\{(-\ | \ *([.$]\w|(include|template|tpl|printf|required|toYaml)\ ))""",
    re.MULTILINE | re.VERBOSE,
)
_WITH_COMMENTS = (
    *("*.jsonc", "*tsconfig*.json", "*jsconfig*.json", "pyrightconfig.json", "*devcontainer.json"),
    *(".vscode/*.json", ".cursor/*.json", ".zed/*.json", ".gemini/*.json", ".devcontainer/*.json"),
    *(".*rc.json", "tslint.json", "typedoc.json", "tsdoc.json", "api-extractor*.json", "rush.json"),
    *("babel.config.json", "turbo.json", "nx.json", "deno.json", "cspell.json", "renovate.json"),
    *("*language-configuration.json", "*-theme.json", "appsettings*.json", "launchsettings.json"),
)
_JSON_DUPLICATE_KEY = 0x208


class DataChecking(Checking):
    is_data = True
    packages = (JSON, YAML)
    suppressions = Suppressions(
        re.compile(r"^\s*#\s*(?P<below>yaml-language-server-disable)", re.MULTILINE),
        clues=("yaml-language-server",),
    )

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        if language_id(path) == "yaml":
            return YamlServer(Project(files.root, "yaml"))
        return JsonServer(Project(files.root, "json"))

    def can_check(self, path: Path, text: str) -> bool:
        return language_id(path) != "yaml" or not _TEMPLATE.search(text)


CHECKING = DataChecking()


@dataclass(frozen=True)
class JsonServer(Server):
    @property
    def title(self) -> str:
        return "The JSON server"

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        package = await installer.modules(JSON) / "vscode-json-languageserver"
        options: Json = {"handledSchemaProtocols": []}  # It asks us for each, and gets it empty.
        return on_node(installer, package / "bin/vscode-json-languageserver", options=options)

    def language(self, path: Path) -> str:
        name = Path(path.as_posix().lower())
        return "jsonc" if any(map(name.match, _WITH_COMMENTS)) else "json"

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        found = await channel.request("json/validate", [channel.uri(path)])
        # Its other warnings are about schemas, or about commas that JSON with comments allows.
        return [e for e in found if e.get("severity") == 1 or e.get("code") == _JSON_DUPLICATE_KEY]

    def classify(self, finding: Finding, diagnostic: Json, project: Project, text: str) -> Finding:
        return replace(finding, kind=Kind.SYNTAX) if finding.severity is Severity.ERROR else finding


@dataclass(frozen=True)
class YamlServer(Server):
    @property
    def title(self) -> str:
        return "The YAML server"

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        off = {"enable": False}
        settings = {"validate": True, "schemaStore": off, "kubernetesCRDStore": off, "format": off}
        return on_node(
            installer,
            await installer.modules(YAML) / "yaml-language-server/bin/yaml-language-server",
            configuration={"yaml": settings, "http": {}, "[yaml]": {}, "editor": {}, "files": {}},
            # As for JSON, schemas come from us.
            initial_notifications={"yaml/registerContentRequest": None},
        )

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        return [
            entry
            for entry in await channel.pull_or_await(path, quiet_seconds=0)
            if entry.get("source") == "YAML"
            and not entry.get("code")
            and not entry["message"].startswith("Unresolved tag")
        ]

    def language(self, path: Path) -> str:
        return "yaml"

    def classify(self, finding: Finding, diagnostic: Json, project: Project, text: str) -> Finding:
        return replace(finding, kind=Kind.SYNTAX)
