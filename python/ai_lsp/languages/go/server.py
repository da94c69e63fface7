"""gopls, from the user's own Go toolchain. It is never allowed to download anything."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding
from ai_lsp.languages.go import diagnostics
from ai_lsp.languages.go.syntax import SYNTAX
from ai_lsp.lsp.connection import Json, RefusalError
from ai_lsp.lsp.discovery import Tool, output_of, path_with
from ai_lsp.lsp.install import Installer, NotInstalledError
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles
from ai_lsp.lsp.replies import Document, malformed
from ai_lsp.lsp.server import Channel, Diagnostics, Launch, NewFiles, Server
from ai_lsp.system.programs import Programs

GOPLS = Tool(
    "gopls",
    "Run `go install golang.org/x/tools/gopls@latest`.",
    ("$GOBIN", "$GOPATH/bin", "~/go/bin"),
    too_old=("version", r"v0\.(\d|1[0-6])\."),  # They cannot be asked for diagnostics.
)
GO = Tool(
    "go",
    "Install Go from go.dev/dl.",
    ("$GOROOT/bin", "/usr/local/go/bin", "$ProgramFiles/Go/bin", "~/sdk/go*/bin"),
)
MANIFESTS = ("go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt")

_OFFLINE = {"GOPROXY": "off", "GONOPROXY": "none", "GONOSUMDB": "*"}
# A workspace may choose another toolchain, and the flags of the C compiler.
_UNTRUSTED = {"GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
_LEFT_OUT = {"severity": 4, "message": "left out of the build"}


@dataclass(frozen=True)
class Gopls(Server):
    workspace: Path  # The modules of one go.work share a process.

    new_files = NewFiles.IMPORTED
    deleted_text = "//go:build deleted\n\npackage deleted\n"
    settings_files = MANIFESTS

    @property
    def folder(self) -> Path:
        return self.workspace

    def canary(self, text: str) -> str:
        """It keeps the file's imports, since other ones would have the package loaded twice."""
        return f"{text}\n)\n"

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        programs = installer.programs
        gopls, environment = GOPLS.find(programs), _environment(programs)
        api = json.loads(await output_of([str(gopls), "api-json"], gopls.parent, environment))
        options = {
            "pullDiagnostics": True,
            # They cost more than the type check, and find nothing that the compiler refuses.
            "analyses": {analyzer["Name"]: False for analyzer in api["Analyzers"]},
            # Otherwise it checks every dependent after each change, unasked.
            "diagnosticsTrigger": "Save",
            "diagnosticsDelay": "24h",
            "completeUnimported": False,
            "deepCompletion": False,
        }
        return Launch((str(gopls),), environment, options)

    async def prepare(self, channel: Channel, path: Path, files: ProjectFiles) -> None:
        """With a module that does not load, gopls would only leave every file out."""
        command = [str(find_go(files.programs)), "list", "-e", "-buildvcs=false", "."]
        try:
            root = channel.view.locate(self.project.root)
            await output_of(command, root, channel.launch.environment)
        except CheckerError as error:
            if files.has(self.project.root, "go.mod"):
                raise MisconfiguredError(channel.view.translate(str(error))) from error

    def language(self, path: Path) -> str:
        return "go"

    def reads(self, path: Path) -> bool:
        return path.suffix == ".go"

    def depends_on(self) -> Iterable[Path]:
        yield self.project.root / "vendor/modules.txt"

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        if (found := await _pull(channel, path)) is not None:
            return found
        document = Document(path, channel.text(path))
        return [_LEFT_OUT, *malformed(document, SYNTAX.errors(document.text), "syntax")]

    async def survey(
        self, channel: Channel, paths: Sequence[Path], files: ProjectFiles
    ) -> Diagnostics:
        """It answers about files that are not open, and checks each package once."""
        return {path: await _pull(channel, path) or [] for path in paths}

    def classify(
        self, finding: Finding, diagnostic: Json, project: Project, text: str
    ) -> Finding | None:
        finding = diagnostics.classified(finding, diagnostic.get("source", ""))
        # A copy of the workspace lacks the files that `//go:embed` names.
        embedded = finding.name.removeprefix("all:") if finding.code == "go list" else ""
        return None if embedded and any(finding.place.path.parent.glob(embedded)) else finding

    def blind_spot(self, diagnostics: Sequence[Json], channel: Channel) -> str:
        if _LEFT_OUT in diagnostics:
            return "Go leaves the file out of the build, so only its syntax was read."
        if any(each.get("source") == "syntax" for each in diagnostics):
            return "gopls checks no types in a file that has a syntax error."
        return ""


def find_go(programs: Programs) -> Path:
    """A Go that lies beside gopls will do."""
    try:
        return GO.find(programs)
    except NotInstalledError:
        return Tool(GO.name, GO.remedy, (str(GOPLS.find(programs).parent),)).find(programs)


def _environment(programs: Programs) -> dict[str, str]:
    limits = _OFFLINE | _UNTRUSTED if programs.untrusted else _OFFLINE
    return {"PATH": path_with(programs, find_go(programs)), **limits}


async def _pull(channel: Channel, path: Path) -> list[Json] | None:
    """None for a file that is in no package, as with a build tag that is not set."""
    try:
        found = await channel.pull(path)
        # gopls cuts one import of a cycle, and does not restore it when the cycle is gone.
        if any("missing metadata for import" in each["message"] for each in found):
            channel.reload()
            return await channel.pull(path)
    except RefusalError as error:
        if "no package metadata" not in str(error):
            raise
        return None
    return found
