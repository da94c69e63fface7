"""rust-analyzer, from the user's own toolchain or editor. It builds outside the workspace."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.findings import Awaits, Confidence, Finding, Kind
from ai_lsp.languages.rust import diagnostics, tools
from ai_lsp.languages.rust.syntax import SYNTAX
from ai_lsp.lsp.connection import Json, RefusalError
from ai_lsp.lsp.install import Installer
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.replies import Document, malformed
from ai_lsp.lsp.server import Channel, Diagnostics, Launch, NewFiles, Server

SETTINGS_FILES = ("Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml")

_MACRO_CALL = re.compile(r"[\w:]+!(?!=)")
_UNLINKED = {"severity": 4, "code": "unlinked-file"}


@dataclass(frozen=True)
class RustAnalyzer(Server):
    """Its project is a whole Cargo workspace."""

    has_lock_file: bool

    misses = "rust-analyzer misses moves, trait bounds and some paths, which `cargo check` finds."
    new_files = NewFiles.IMPORTED
    reads_disk_late = True
    deleted_text = ""
    answers_early = True
    settings_files = SETTINGS_FILES

    @property
    def writes_in_project(self) -> bool:
        return not self.has_lock_file

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        programs, root = installer.programs, view.locate(self.project.root)
        builds = tools.build_folder(self.project.root)
        is_real = root == self.project.root.resolve()
        options = {
            "cargo": {
                "extraArgs": ["--locked"] if is_real else [],  # Or it may write Cargo.lock.
                "sysrootSrc": str(await tools.standard_library(root, builds, programs)),
                "cfgs": ["debug_assertions"],
            },
            "checkOnSave": False,
            "cachePriming": {"enable": False},
            "completion": {"autoimport": {"enable": False}, "postfix": {"enable": False}},
            "diagnostics": {"experimental": {"enable": True}},
        }
        environment = tools.environment(builds, programs)
        command = (str(tools.RUST_ANALYZER.find(programs)),)
        return Launch(command, environment, options, {"rust-analyzer": options})

    def language(self, path: Path) -> str:
        return "rust"

    def reads(self, path: Path) -> bool:
        return path.suffix == ".rs"

    def is_setting(self, path: Path) -> bool:
        is_own = path.is_relative_to(self.project.root) and path.name in ("Cargo.toml", "build.rs")
        return is_own or super().is_setting(path)

    def depends_on(self) -> Iterable[Path]:
        yield self.project.root / ".cargo/config.toml"

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        await channel.until_idle()
        found = await _pull(channel, path)
        if any(each.get("code") == "unlinked-file" for each in found):
            recoded = {"code": diagnostics.UNLINKED_SYNTAX}
            return [it | recoded if it.get("code") == "syntax-error" else it for it in found]
        asked = {"textDocument": {"uri": channel.uri(path)}}
        if found or await channel.request("experimental/openCargoToml", asked):
            return found
        # It calls any file clean that lies in no package's folder.
        document = Document(path, channel.text(path))
        errors = malformed(document, SYNTAX.errors(document.text), diagnostics.UNLINKED_SYNTAX)
        return [_UNLINKED, *errors]

    async def survey(
        self, channel: Channel, paths: Sequence[Path], files: ProjectFiles
    ) -> Diagnostics:
        """It answers about files that are not open. Each may take seconds, so they take turns."""
        await channel.until_idle()
        return {path: await _pull(channel, path) for path in paths}

    async def describe(self, channel: Channel, path: Path, files: ProjectFiles) -> Project:
        return replace(self.project, is_type_checked=not channel.trouble)

    def classify(
        self, finding: Finding, diagnostic: Json, project: Project, text: str
    ) -> Finding | None:
        is_at_macro = _MACRO_CALL.match(text, finding.place.start)
        if is_at_macro and finding.code in ("syntax-error", "E0425", "E0308"):
            # It is about what the macro makes of its arguments, and not about its name.
            awaits = diagnostics.classified(finding).awaits
            awaits = Awaits.REST_OF_BRACKET if awaits is Awaits.NOTHING else awaits
            return replace(finding, kind=Kind.BAD_ARGUMENT, awaits=awaits)
        finding = diagnostics.classified(finding)
        # Without the dependencies or the build scripts, it lacks names that do exist.
        if not project.is_type_checked and finding.code == "macro-error":
            return None
        if not project.is_type_checked and finding.is_unknown_name:
            return replace(finding, confidence=Confidence.DOUBTFUL)
        return finding

    def blind_spot(self, diagnostics: Sequence[Json], channel: Channel) -> str:
        codes = {each.get("code") for each in diagnostics}
        if "unlinked-file" in codes:
            return "No crate that cargo loads here includes the file, so only its syntax was read."
        if channel.trouble:
            cause = channel.view.translate(channel.trouble).strip().partition("\n")[0]
            return f"rust-analyzer could not load all of the project. Try `cargo check`. {cause}"
        if "inactive-code" in codes:
            return "Code that a `cfg` leaves out was not checked."
        return ""


async def _pull(channel: Channel, path: Path) -> list[Json]:
    try:
        return await channel.pull(path)
    except RefusalError:  # Now and then it panics over its own cache, and then recovers.
        return await channel.pull(path)
