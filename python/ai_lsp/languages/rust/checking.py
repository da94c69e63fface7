"""How Rust is checked: by rust-analyzer while it is written, and by `cargo check` when finished."""

import re
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.checking import Checking, Suppressions
from ai_lsp.languages.rust import cargo, tools
from ai_lsp.languages.rust.server import SETTINGS_FILES, RustAnalyzer
from ai_lsp.lsp.command import Command
from ai_lsp.lsp.install import NotInstalledError
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.trial import Trial
from ai_lsp.system.programs import Programs

# A condition that never holds. `#[allow]` is none, since it cannot hide a compiler's error.
_SUPPRESSION = re.compile(r"#!?\[(?P<decorator>cfg)\((any\(\)|(?i:false)|not\(rust_analyzer\))\)\]")


class RustChecking(Checking):
    suppressions = Suppressions(_SUPPRESSION, clues=("cfg",))
    configured_by = SETTINGS_FILES

    def find_tools(self, programs: Programs) -> list[Path]:
        if programs.untrusted:
            raise NotInstalledError("Checking Rust runs build scripts. Trust the workspace first.")
        if programs.is_for_task:
            raise NotInstalledError("A task builds Rust only in its sandbox: run `cargo check`.")
        found = [tools.CARGO.find(programs), tools.RUST_ANALYZER.find(programs)]
        return [*found, tools.any_library(programs)]

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        root = self.project_root(path, files)
        return RustAnalyzer(Project(root, "rust-analyzer"), files.has(root, "Cargo.lock"))

    def commands(self, root: Path, files: ProjectFiles) -> Sequence[Command]:
        is_package = files.has(root, "Cargo.toml")
        return [cargo.CargoCheck(Project(root, "cargo check"))] if is_package else []

    def project_root(self, path: Path, files: ProjectFiles) -> Path:
        return files.once(cargo.workspace_root, path.parent / "Cargo.toml")

    def dependencies(self, root: Path, sources: Sequence[Path], trial: Trial) -> set[Path | str]:
        files = trial.files
        folders = {it for path in sources for it in path.parents if it.is_relative_to(root)}
        return {path for it in folders for path in cargo.paths_in(cargo.manifest(it, files), it)}

    def changes_settings(self, change: FileChange) -> bool:
        return change.path.name in SETTINGS_FILES and not change.unreadable


CHECKING = RustChecking()
