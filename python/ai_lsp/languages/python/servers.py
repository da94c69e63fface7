"""ty, and Pyright where the project configures it or the user asks."""

import functools
import re
import tempfile
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ai_lsp.domain.errors import CheckerError
from ai_lsp.languages.python.environment import find_interpreter, site_folders
from ai_lsp.languages.python.unreachable import undefined_in_unreachable
from ai_lsp.languages.registry import language_id
from ai_lsp.lsp.config_files import list_of, parse_settings, table_at
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.install import PYRIGHT, Installer, ty_program
from ai_lsp.lsp.paths import PathMapper
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles, matches
from ai_lsp.lsp.replies import Document
from ai_lsp.lsp.server import Channel, Launch, Server, on_node

SETTINGS_FILES = ("pyproject.toml", "ty.toml", "pyrightconfig.json")
_PROJECT_MARKS = (*SETTINGS_FILES, "setup.py", "Pipfile", "environment.yml", ".venv", "venv")
_PACKAGE_FOLDERS = ("site-packages", "dist-packages", "node_modules")
_TOP_FILES = ["*.[pP][yY]", "*.[pP][yY][iIwW]"]
_WRAPPED = re.compile(r"\([(\s]*([^(),]*[^(),\s])[)\s]*\)")
_RELATIVE_IMPORT = re.compile(r"\bfrom\s*\.")
# They may describe our own environment, and the interpreter already says all that is needed.
_UNSET = dict.fromkeys(("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME"), "")


def server_for(path: Path, files: ProjectFiles) -> Server:
    folder = _project_folder(path, files)
    ty, pyright = files.once(_own_settings, folder)
    choice = files.settings.python_checker
    wants_pyright = choice == "pyright" or (choice == "auto" and pyright is not None and ty is None)
    # Pyright calls a file on its `ignore` list clean, and nothing overrides that.
    is_ignored = (
        pyright and "ignore" in pyright and matches(path, folder, list_of(pyright["ignore"]))
    )
    interpreter = files.once(_interpreter, folder)
    if wants_pyright and not is_ignored:
        return Pyright(Project(folder, "pyright", interpreter, is_enforced=pyright is not None))
    return Ty(Project(folder, "ty", interpreter, is_enforced=ty is not None))


@dataclass(frozen=True)
class _PythonServer(Server):
    settings_files = SETTINGS_FILES

    @property
    def _interpreter(self) -> Path:
        assert self.project.interpreter
        return self.project.interpreter

    def reads(self, path: Path) -> bool:
        return language_id(path) == "python"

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
        root = self.project.root
        ty, pyright = files.once(_own_settings, root)
        scope = table_at(ty, "src") if isinstance(self, Ty) else table_at(pyright)
        is_included = matches(path, root, list_of(scope.get("include")) or ["**"])
        is_excluded = matches(path, root, list_of(scope.get("exclude")))
        return replace(self.project, is_enforced=is_included and not is_excluded)


@dataclass(frozen=True)
class Ty(_PythonServer):
    remembers_absence = True

    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        root = view.locate(self.project.root)
        environment: Json = {"python": str(view.environment(self._interpreter))}
        if not self.project.is_enforced:
            environment["python-platform"] = "all"  # Or code for another system is never checked.
        if not (root / "pyproject.toml").exists() and not (root / "ty.toml").exists():
            # ty may take a project further up for this one.
            sources = (folder for folder in (root / "src", root) if folder.is_dir())
            environment["extra-paths"] = [str(f) for f in sources if f.name not in _PACKAGE_FOLDERS]
        overrides = {"environment": environment, "src": _every_file_in(root)}
        options = {"configuration": overrides, "completions": {"autoImport": False}}
        return Launch(
            (ty_program(), "server"),
            _UNSET,
            options={"logLevel": "error", "untrustedWorkspace": bool(installer.programs.untrusted)},
            configuration={"ty": options},
            folder=Path(root.anchor),
        )

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        if not channel.has_proved_itself:
            await self._prove(channel, path.with_name("ai_lsp_canary.py"))
        # After an empty line come notes, such as every folder that was searched.
        found = await super().diagnostics(channel, path, files)
        return [entry | {"message": entry["message"].partition("\n\n")[0]} for entry in found]

    def is_syntax(self, diagnostic: Json) -> bool:
        return bool(diagnostic.get("code") == "invalid-syntax")

    async def _prove(self, channel: Channel, canary: Path) -> None:
        """Where its settings leave a file out, ty answers as it does for a clean one."""
        found = await channel.pull_once(canary, ")")
        if any("Failed to load project" in complaint for complaint in channel.error_messages):
            raise MisconfiguredError(
                f"ty cannot use the settings or the Python environment of {self.project.root}. "
                "`ty check` in that folder names the fault."
            )
        if not found:
            raise CheckerError(f"ty does not check the files in {canary.parent}. See its settings.")
        channel.has_proved_itself = True


@dataclass(frozen=True)
class Pyright(_PythonServer):
    async def launch(self, installer: Installer, view: PathMapper) -> Launch:
        analysis = {"autoImportCompletions": False, "autoSearchPaths": True, "logLevel": "Error"}
        python = {"pythonPath": str(view.environment(self._interpreter)), "analysis": analysis}
        launch = on_node(
            installer,
            await installer.modules(PYRIGHT) / "pyright/langserver.index.js",
            configuration={"python": python, "python.analysis": analysis},
        )
        return replace(launch, environment={**launch.environment, **_UNSET})

    async def diagnostics(self, channel: Channel, path: Path, files: ProjectFiles) -> list[Json]:
        found, document = (
            await super().diagnostics(channel, path, files),
            Document(path, channel.text(path)),
        )
        return [entry | {"range": _unwrapped(entry["range"], document)} for entry in found]

    def is_syntax(self, diagnostic: Json) -> bool:
        return not diagnostic.get("code")


def _unwrapped(span: Json, document: Document) -> Json:
    """Pyright blames a value with its parentheses, whose end a suggestion may not have written."""
    wrapped = _WRAPPED.fullmatch(document.text, *map(document.offset, (span["start"], span["end"])))
    return (
        dict(zip(("start", "end"), map(document.position, wrapped.span(1)), strict=True))
        if wrapped
        else span
    )


def _project_folder(path: Path, files: ProjectFiles) -> Path:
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
        ],
    }


def _holds_everything(folder: Path) -> bool:
    """ty lists all of a project before its first answer, which would take too long here."""
    return folder in (Path.home(), Path(folder.anchor), Path(tempfile.gettempdir()))


def _own_settings(folder: Path, files: ProjectFiles) -> tuple[Json, Json]:
    """The project's settings for ty and for Pyright; None where it has none."""
    manifest = folder / "pyproject.toml"
    text = files.text(manifest)
    tools = (
        table_at(parse_toml(text, manifest), "tool")
        if re.search(r"tool\.(ty\b|pyright)", text)
        else {}
    )
    ty, pyright = (table_at(tools, name) if name in tools else None for name in ("ty", "pyright"))
    if files.has(folder, "ty.toml"):
        ty = parse_toml(files.text(folder / "ty.toml"), folder / "ty.toml")
    if files.has(folder, "pyrightconfig.json"):
        file = folder / "pyrightconfig.json"
        pyright = parse_settings(files.text(file), file)
    return ty, pyright


def _interpreter(folder: Path, files: ProjectFiles) -> Path:
    ty, pyright = files.once(_own_settings, folder)
    configured = [folder / str(path) for path in list_of(table_at(ty, "environment").get("python"))]
    if pyright and "venv" in pyright:
        configured.append(folder / str(pyright.get("venvPath", "")) / str(pyright["venv"]))
    return find_interpreter(folder, files, configured)


@functools.lru_cache(maxsize=64)
def parse_toml(text: str, path: Path) -> dict[str, Json]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MisconfiguredError(f"{path} is broken: {error}.") from error
