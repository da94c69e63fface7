"""How Go is checked."""

import re
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Finding, Kind
from ai_lsp.languages.checking import Checking, Suppressions
from ai_lsp.languages.evidence import Evidence
from ai_lsp.languages.go import modules
from ai_lsp.languages.go.server import GOPLS, MANIFESTS, Gopls, find_go
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.trial import Trial
from ai_lsp.system.programs import Programs


class GoEvidence(Evidence):
    """The compiler is always right, except about a module that is not on this machine yet."""

    def missing_dependency(self, error: Finding) -> str:
        if (
            error.code == "go list"
            and error.name
            and self.trial.peek(self.path.parent / error.name)
        ):
            return f"`{error.name}` can be embedded only once it is written."
        if error.kind is Kind.MISSING_IMPORT and error.name == "C":
            return "cgo could not compile the package's C code here."
        packages = [error.name] if error.kind is Kind.MISSING_IMPORT else []
        if error.kind is Kind.UNDEFINED_NAME and self.text.startswith(".", error.place.end):
            # Without `gopkg.in/yaml.v3`, nothing says that its name is `yaml`.
            packages = [path for path in modules.imports(self.text) if error.name in path]
        for package in packages:
            if module := modules.not_downloaded(package, self.project.root, self.trial.files):
                return f"`{module}` is not downloaded. Run `go mod download`."
        return ""


class GoChecking(Checking):
    evidence_type = GoEvidence
    configured_by = MANIFESTS
    suppressions = Suppressions(
        re.compile(r"^(?P<file>//go:build ignore)\b", re.MULTILINE), clues=("go:build ignore",)
    )

    def find_tools(self, programs: Programs) -> list[Path]:
        return [GOPLS.find(programs), find_go(programs)]

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        root = modules.module_root(path, files)
        return Gopls(Project(root, "gopls"), modules.workspace_root(root, files))

    def project_root(self, path: Path, files: ProjectFiles) -> Path:
        return modules.module_root(path, files)

    def dependencies(self, root: Path, sources: Sequence[Path], trial: Trial) -> set[Path | str]:
        return {name for path in sources for name in modules.imports(trial.peek(path))}

    def module_names(self, sources: Sequence[Path], files: ProjectFiles) -> set[str]:
        return {modules.import_path(folder, files) for folder in {path.parent for path in sources}}

    def within_reach(
        self, sources: Sequence[Path], changed: Sequence[Path], trial: Trial
    ) -> Sequence[Path]:
        """The changed packages and their importers. A change elsewhere may reach any package."""
        root = self.project_root(sources[0], trial.files)
        built = [path for path in sources if modules.is_built(path, root)]
        roots = {self.project_root(path, trial.files) for path in changed}
        if roots != {root} or any(path.name in MANIFESTS for path in changed):
            return built
        folders = {path.parent for path in changed}
        reached = modules.with_importers(folders, built, trial.peek, trial.files)
        return [path for path in built if path.parent in reached]

    def changes_settings(self, change: FileChange) -> bool:
        return change.path.name in MANIFESTS and not change.unreadable


CHECKING = GoChecking()
