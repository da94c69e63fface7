"""ty, and Pyright where the project configures it or the user asks."""

import asyncio
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar

from ai_lsp.domain.findings import Finding
from ai_lsp.domain.notebooks import is_notebook
from ai_lsp.languages.python import diagnostics, ipython
from ai_lsp.languages.python.django import unknown_fields
from ai_lsp.languages.python.environment import find_interpreter, interpreter_for, site_folders
from ai_lsp.languages.python.modules import PYTEST_FILES, extra_paths
from ai_lsp.languages.python.scope import scope_of
from ai_lsp.languages.python.settings import SETTINGS_FILES, configured_tools
from ai_lsp.languages.python.unreachable import undefined_in_unreachable
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.classification import Rule, classify
from ai_lsp.lsp.config_files import list_of, table_at
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.disk import readable_text
from ai_lsp.lsp.install import Installer, NotInstalledError, Package
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles, matches
from ai_lsp.lsp.replies import Document
from ai_lsp.lsp.server import Channel, Diagnostics, Launch, Server, on_node
from ai_lsp.system.walk import walk

PYRIGHT = Package(Path(__file__).with_name("packages") / "pyright", "Pyright")

# Pyright takes minutes for a larger project, where ty takes seconds.
_MAX_FILES_FOR_PYRIGHT = 500
# With these settings, Pyright finds modules that ty does not.
_SEARCH_KEYS = ("extraPaths", "executionEnvironments", "stubPath", "extends")
_PROJECT_MARKS = (
    *SETTINGS_FILES,
    "mypy.ini",
    "setup.py",
    "Pipfile",
    "environment.yml",
    ".venv",
    "venv",
)
_PACKAGE_FOLDERS = ("site-packages", "dist-packages", "node_modules")
_TOP_FILES = ["*.[pP][yY]", "*.[pP][yY][iIwW]"]
_WRAPPED = re.compile(r"\([(\s]*([^(),]*[^(),\s])[)\s]*\)")
_OTHER_CODING = re.compile(r"(.*\n)?[ \t]*#.*coding[:=][ \t]*(?!utf-?8)\w", re.IGNORECASE)
_RELATIVE_IMPORT = re.compile(r"\bfrom\s*\.")
# They may describe our own environment, and the interpreter already says all that is needed.
UNSET = dict.fromkeys(("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME"), "")


def server_for(path: Path, files: ProjectFiles) -> Server:
    folder = project_folder(path, files)
    server = files.once(_server_in, folder)
    if isinstance(server, Pyright):
        # Pyright calls a file on its `ignore` list clean, and nothing overrides that.
        ty, pyright = files.once(_own_settings, folder)
        if pyright and "ignore" in pyright and matches(path, folder, list_of(pyright["ignore"])):
            return Ty(replace(server.project, checker="ty", is_enforced=ty is not None), files.root)
    return server


def project_folder(path: Path, files: ProjectFiles) -> Path:
    return files.once(_project_of_folder, path.parent)


def ty_program() -> str:
    from ty import find_ty_bin

    try:
        return str(find_ty_bin())
    except FileNotFoundError as error:
        raise NotInstalledError("ty's program is missing. Install AI LSP again.") from error


@dataclass(frozen=True)
class _PythonServer(Server):
    workspace: Path

    settings_files = (*SETTINGS_FILES, *PYTEST_FILES)
    tables: ClassVar[Sequence[Sequence[Rule]]]

    @property
    def _interpreter(self) -> Path:
        assert self.project.interpreter
        return self.project.interpreter

    async def _extra_paths(self, view: PathMapper) -> list[str]:
        folders = await asyncio.to_thread(extra_paths, self.project, self.workspace)
        return [str(view.locate(it)) for it in folders if view.locate(it).is_dir()]

    def language(self, path: Path) -> str:
        return "python"

    def classify(
        self, finding: Finding, diagnostic: Json, project: Project, text: str
    ) -> Finding | None:
        return ipython.as_in_kernel(classify(finding, *self.tables), text)

    def added_extension(self, path: Path) -> str:
        return ".py" if is_notebook(path) or not path.suffix else ""

    def content(self, path: Path, preamble: str, text: str) -> str:
        return ipython.script_as_python(text) if is_notebook(path) else text

    def added_findings(
        self, path: Path, text: Callable[[Path], str], sources: Callable[[], Sequence[Path]]
    ) -> list[Finding]:
        return unknown_fields(path, text, sources)

    def reads(self, path: Path) -> bool:
        return language_id(path) in ("python", "jupyter")

    def depends_on(self) -> Iterable[Path]:
        prefix, sites = site_folders(self._interpreter)
        return (prefix / "pyvenv.cfg", *sites)

    def needs_its_place(self, text: str) -> bool:
        return bool(_RELATIVE_IMPORT.search(text))

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        found = await channel.pull(path)
        return found + await undefined_in_unreachable(channel, path, found)

    async def describe(self, channel: Channel, path: Path, files: ProjectFiles) -> Project:
        if not self.project.is_enforced:
            return self.project
        root, checker = self.project.root, self.project.checker
        settings = files.once(configured_tools, root)[checker]
        is_covered = scope_of(checker, settings, root, files).covers(path)
        return replace(self.project, is_enforced=is_covered)


@dataclass(frozen=True)
class Ty(_PythonServer):
    remembers_absence = True
    unstoppable_requests = ("workspace/diagnostic", "textDocument/references")
    survey_size = sys.maxsize
    tables = diagnostics.TY

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        root = view.locate(self.project.root)
        environment: Json = {"python": str(interpreter_for(view, self._interpreter))}
        if not self.project.is_enforced:
            environment["python-platform"] = "all"  # Or code for another system is never checked.
        environment["extra-paths"] = await self._extra_paths(view)
        if not (root / "pyproject.toml").exists() and not (root / "ty.toml").exists():
            # ty may take a project further up for this one.
            sources = (folder for folder in (root / "src", root) if folder.is_dir())
            environment["extra-paths"] += [
                str(f) for f in sources if f.name not in _PACKAGE_FOLDERS
            ]
        overrides = {"environment": environment, "src": _every_file_in(root)}
        options = {
            "configuration": overrides,
            "completions": {"autoImport": False},
            "diagnosticMode": "workspace",
        }
        return Launch(
            (ty_program(), "server"),
            UNSET,
            options={"logLevel": "error", "untrustedWorkspace": bool(installer.programs.untrusted)},
            configuration={"ty": options},
            folder=Path(root.anchor),
        )

    def overlooked(self, paths: Iterable[Path], ignored: Collection[Path]) -> set[Path]:
        """ty reads only UTF-8 from the disk, and takes any other module for an empty one."""
        return {
            path
            for path in filter(self.reads, paths)
            if path in ignored or _OTHER_CODING.match(readable_text(path) or "")
        }

    async def prepare(self, channel: Channel, path: Path, files: ProjectFiles) -> None:
        if any("Failed to load project" in message for message in channel.error_messages):
            raise MisconfiguredError(
                f"ty cannot use the settings or the Python environment of {self.project.root}. "
                "`ty check` in that folder names the fault."
            )

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        return _without_notes(await super().diagnostics(channel, path, files))

    async def survey(
        self, channel: Channel, paths: Sequence[Path], files: ProjectFiles
    ) -> Diagnostics:
        found = await channel.pull_workspace()
        for path in channel.overlooked.intersection(paths):
            found[path] = await channel.pull(path)
        return {path: _without_notes(found[path]) for path in paths if path in found}


@dataclass(frozen=True)
class Pyright(_PythonServer):
    package = PYRIGHT
    tables = diagnostics.PYRIGHT

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        analysis = {"autoImportCompletions": False, "autoSearchPaths": True, "logLevel": "Error"}
        analysis["extraPaths"] = await self._extra_paths(view)
        python = {"pythonPath": str(interpreter_for(view, self._interpreter)), "analysis": analysis}
        launch = on_node(
            installer,
            await installer.modules(PYRIGHT) / "pyright/langserver.index.js",
            configuration={"python": python, "python.analysis": analysis},
        )
        return replace(launch, environment={**launch.environment, **UNSET})

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        found, document = (
            await super().diagnostics(channel, path, files),
            Document(path, channel.text(path)),
        )
        return [entry | {"range": _unwrapped(entry["range"], document)} for entry in found]


def _server_in(folder: Path, files: ProjectFiles) -> Server:
    ty, pyright = files.once(_own_settings, folder)
    choice, interpreter = files.settings.python_checker, files.once(interpreter_of, folder)
    is_pyright_project = pyright is not None and ty is None
    if is_pyright_project and files.uses_own_checkers and pyright.keys().isdisjoint(_SEARCH_KEYS):
        # Where its own Pyright decides, ty reads what that leaves out, far quicker than ours.
        is_pyright_project = not installed_pyright(folder, interpreter)
    if choice == "pyright" or (choice == "auto" and is_pyright_project and not _is_large(folder)):
        return Pyright(
            Project(folder, "pyright", interpreter, is_enforced=pyright is not None), files.root
        )
    # The project stands by the errors of the ty that it installs, and not by those of ours.
    is_enforced = ty is not None and not has_other_ty(interpreter)
    return Ty(Project(folder, "ty", interpreter, is_enforced=is_enforced), files.root)


@lru_cache(maxsize=256)  # Both sides of a change must get the same checker.
def _is_large(folder: Path) -> bool:
    return len(walk(folder, lambda path: path.suffix == ".py").files) > _MAX_FILES_FOR_PYRIGHT


def _without_notes(found: list[Json]) -> list[Json]:
    """Cuts what ty adds after an empty line, such as every folder that it searched."""
    # What it says of suppressions is about its own version, which the project did not choose.
    kept = (entry for entry in found if "ignore-comment" not in str(entry.get("code")))
    return [entry | {"message": entry["message"].partition("\n\n")[0]} for entry in kept]


def _unwrapped(span: Json, document: Document) -> Json:
    """Pyright blames a value with its parentheses, whose end a suggestion may not have written."""
    wrapped = _WRAPPED.fullmatch(document.text, *map(document.offset, (span["start"], span["end"])))
    return (
        dict(zip(("start", "end"), map(document.position, wrapped.span(1)), strict=True))
        if wrapped
        else span
    )


def _project_of_folder(parent: Path, files: ProjectFiles) -> Path:
    path = parent / "__init__.py"

    def is_project(folder: Path) -> bool:
        is_marked = files.has(folder, *_PROJECT_MARKS) and not files.has(folder, "__init__.py")
        return is_marked or folder.name in _PACKAGE_FOLDERS

    folder = files.nearest(path, is_project)
    if not folder.is_relative_to(files.root):  # A loose file may still be part of a package.
        above = (folder, *folder.parents)
        folder = next((one for one in above if not files.has(one, "__init__.py")), folder)
    if path.parent != folder and _holds_everything(folder):
        return folder / path.relative_to(folder).parts[0]
    return folder


def _every_file_in(root: Path) -> Json:
    """ty calls a file clean that is excluded, so only other people's packages may be.

    A pattern cannot name a drive, so ty runs at the top of the root's, and they begin there.
    """

    def pattern(folder: Path) -> str:
        # One space or colon in a pattern, and ty drops all of our settings.
        path = "/".join([".", *folder.parts[1:]])
        return re.sub(r"[^A-Za-z0-9/._-]+", "*", path)

    top = pattern(root)
    return {
        "include": [
            f"{top}/{glob}" for glob in (_TOP_FILES if _holds_everything(root) else ["**"])
        ],
        "exclude": [
            *(f"!{pattern(folder)}/" for folder in (root, *root.parents[:-1]) if folder.name),
            *(f"!{top}/**/*", f"!{top}/**/"),
            *(f"{top}/**/{name}/" for name in _PACKAGE_FOLDERS),
            f"{top}/**/*.ipynb",  # It gets their scripts instead.
        ],
    }


def _holds_everything(folder: Path) -> bool:
    """ty lists all of a project before its first answer, which would take too long here."""
    return folder in (Path.home(), Path(folder.anchor), Path(tempfile.gettempdir()))


def _own_settings(folder: Path, files: ProjectFiles) -> tuple[Json, Json]:
    """The project's settings for ty and for Pyright; None where it has none."""
    tools = files.once(configured_tools, folder)
    return tools.get("ty"), tools.get("pyright")


def interpreter_of(folder: Path, files: ProjectFiles) -> Path:
    ty, pyright = files.once(_own_settings, folder)
    configured = [folder / str(path) for path in list_of(table_at(ty, "environment").get("python"))]
    if pyright and "venv" in pyright:
        configured.append(folder / str(pyright.get("venvPath", "")) / str(pyright["venv"]))
    return find_interpreter(folder, files, configured)


def has_other_ty(interpreter: Path) -> bool:
    """Whether the environment has a ty of another version than ours."""
    found = [it.name for site in site_folders(interpreter)[1] for it in site.glob("ty-*.dist-info")]
    return bool(found) and f"ty-{version('ty')}.dist-info" not in found


def installed_pyright(root: Path, interpreter: Path) -> Path | None:
    """Its script itself, since the launcher of its Python package may download Node."""
    scripts = (
        *(site / "pyright/dist/index.js" for site in site_folders(interpreter)[1]),
        *(folder / "node_modules/pyright/index.js" for folder in (root, *root.parents)),
    )
    return next(filter(Path.is_file, scripts), None)
