"""How Python is checked."""

import glob
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.notebooks import is_notebook
from ai_lsp.languages.checking import Checking, Read, Suppressions
from ai_lsp.languages.leniency import Table
from ai_lsp.languages.python import servers, settings
from ai_lsp.languages.python.commands import commands
from ai_lsp.languages.python.distributions import declared_in, installed, is_named_after
from ai_lsp.languages.python.evidence import PythonEvidence
from ai_lsp.lsp.command import Command
from ai_lsp.lsp.install import CheckerState, state_of
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.trial import Trial
from ai_lsp.system.files import saved

_SUPPRESSION = re.compile(
    r"""\#\s*(?P<line>(type|ty|pyright)\s*:\s*ignore)\b(\s*\[(?P<rules>[^\]\n]*)\])?
      | \#\s*(?P<file>pyright\s*:[^\n\#]*(\b(basic|standard)\b|=\s*(?i:false|none|warn|info)\w*)
                    | mypy\s*:[^\n\#]*(ignore|disable|\ballow|\bno)[-_][^\n\#]*)
      | (?P<decorator>@\s*(\w+\.)?no_type_check\b|\bno_type_check(?=\s+as\b))""",
    re.VERBOSE,
)
_IMPORT = re.compile(r"^[ \t]*(?:from +(\w+)|import +([\w., ]+))", re.MULTILINE)
_CHECKER_SETTINGS = re.compile(
    r"^requires-python.*|^\[+tool\.(?:ty|pyright|mypy)\b.*(?:\n(?!\[).*\S)*", re.MULTILINE
)


class PythonChecking(Checking):
    packages = (servers.PYRIGHT,)
    suppressions = Suppressions(_SUPPRESSION, clues=("ignore", "pyright", "mypy", "no_type_check"))
    evidence_type = PythonEvidence
    configured_by = (".toml", ".typed")
    faulty_sample = ("ai_lsp_doctor.py", "print(undefined_name)\n")

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        return servers.server_for(path, files)

    def commands(self, root: Path, files: ProjectFiles) -> Sequence[Command]:
        return commands(root, files)

    def states(self) -> list[CheckerState]:
        return [state_of("ty", version("ty"), servers.ty_program), *super().states()]

    def can_check(self, path: Path, text: str) -> bool:
        return bool(text) or not is_notebook(path)  # One of another kernel has no script.

    def project_root(self, path: Path, files: ProjectFiles) -> Path:
        return servers.project_folder(path, files)

    def dependencies(self, root: Path, sources: Sequence[Path], trial: Trial) -> set[Path | str]:
        return {module for path in sources for module in _imported(trial.peek(path))}

    def module_names(self, sources: Sequence[Path], files: ProjectFiles) -> set[str]:
        """Any folder may be on another project's path, except one inside a package."""
        paths = {each for path in sources for each in (path, *path.parents)}
        return {
            path.stem
            for path in paths
            if files.root in path.parents and not files.has(path.parent, "__init__.py")
        }

    def stand_ins(self, changes: Sequence[FileChange], root: Path) -> Iterator[FileChange]:
        """A stub cannot be imported once its module is gone, unless a compiled one has come."""
        for change in changes:
            module, is_gone = change.old_path, change.after is None or change.moved_from
            if is_gone and module.suffix == ".py":
                beside = {it.suffix for it in module.parent.glob(f"{glob.escape(module.stem)}.*")}
                if beside - {".py"} == {".pyi"}:
                    stub = module.with_suffix(".pyi")
                    yield FileChange(stub, saved(stub), None)

    def declared_packages(self, path: Path, text: str | None) -> set[str]:
        return {name.replace("_", "-") for name in declared_in(path, text or "")}

    def uninstalled(self, packages: set[str], manifest: Path, files: ProjectFiles) -> set[str]:
        root = self.project_root(manifest, files)
        present = installed(Project(root, "", servers.interpreter_of(root, files)))
        return packages - {name.replace("_", "-") for name in present}

    def imports_package(self, code: str, package: str) -> bool:
        return any(is_named_after(package, module) for module in _imported(code))

    def changes_settings(self, change: FileChange) -> bool:
        if change.path.name != "pyproject.toml":
            return self.is_settings_file(change.path, f"{change.before}{change.after}")
        # Most edits of a pyproject.toml are about packages.
        old, new = (
            _CHECKER_SETTINGS.findall(re.sub(r"\n\s*\n", "\n", text or ""))
            for text in (change.before, change.after)
        )
        return old != new

    def is_settings_file(self, path: Path, text: str) -> bool:
        name = path.name.lower()
        is_for_mypy = name in settings.MYPY_FILES and (name != "setup.cfg" or "[mypy" in text)
        return is_for_mypy or name in settings.SETTINGS_FILES

    def settings_in_force(self, path: Path, root: Path, read: Read) -> Table:
        above = (folder for folder in path.parents if folder.is_relative_to(root))
        found = (settings.tools_in(folder, read) for folder in above)
        return next((tools for tools in found if tools is not None), {})

    def loosened(self, old: Table | None, new: Table | None) -> Iterator[str]:
        return settings.loosened(old or {}, new or {})


CHECKING = PythonChecking()


def _imported(code: str) -> set[str]:
    """The top-level modules that the code imports."""
    modules = (it for statement in _IMPORT.findall(code) for it in "".join(statement).split(","))
    return {re.split(r"[. ]", module.strip())[0] for module in modules}
