"""How TypeScript and JavaScript are checked."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.checking import Checking, Read, Suppressions
from ai_lsp.languages.leniency import Table
from ai_lsp.languages.registry import syntax_of
from ai_lsp.languages.typescript import builds, servers, settings, tsconfig
from ai_lsp.languages.typescript.diagnostics import is_javascript
from ai_lsp.languages.typescript.evidence import ScriptEvidence, declared_in
from ai_lsp.lsp.config_files import list_of, parse_settings, table_at
from ai_lsp.lsp.project_files import MisconfiguredError, ProjectFiles
from ai_lsp.lsp.server import Server
from ai_lsp.lsp.trial import Trial

_SUPPRESSION = re.compile(
    r"(?:/[/*]|^)[/* \t]*((?P<below>@ts-(ignore|expect-error))|(?P<file>@ts-(?i:nocheck)))",
    re.MULTILINE,
)
SUPPRESSIONS = Suppressions(
    _SUPPRESSION, clues=("@ts-",), global_types=("Window", "Navigator", "typeof globalThis")
)
_SPECIFIER = re.compile(r"""\b(?:from|import|require|path *=)\s*\(?\s*["']([^"'\s]+)["']""")
_FLOW = re.compile(r"^[ \t]*(//|/?\*+) *@(no)?flow\b", re.MULTILINE)
_PACKAGE_NAME = re.compile(r"(@[^/]+/)?[^/]*")
# The keys of a package.json that say how modules are found and read.
_RESOLUTION = ("type", "exports", "imports", "main", "types", "typings", "typesVersions")


class ScriptChecking(Checking):
    packages = (servers.TYPESCRIPT, servers.OLDER_TYPESCRIPT)
    suppressions = SUPPRESSIONS
    evidence_type = ScriptEvidence
    configured_by = imported_data = (".json",)
    faulty_sample = ("ai_lsp_doctor.ts", "export const value = undefinedName;\n")

    def server_for(self, path: Path, files: ProjectFiles) -> Server:
        return servers.server_for(path, files)

    def can_check(self, path: Path, text: str) -> bool:
        """Flow's annotations are syntax errors to TypeScript."""
        if not is_javascript(path):
            return True
        is_in_flow_project = any((folder / ".flowconfig").exists() for folder in path.parents)
        return not (
            _FLOW.search(text, 0, 2000) or (is_in_flow_project and syntax_of(path).errors(text))
        )

    def stand_ins(self, changes: Sequence[FileChange], root: Path) -> Iterator[FileChange]:
        return builds.redirections(changes, root)

    def declared_packages(self, path: Path, text: str | None) -> set[str]:
        return declared_in(text or "{}", path) if path.name == "package.json" else set()

    def uninstalled(self, packages: set[str], manifest: Path, files: ProjectFiles) -> set[str]:
        return {it for it in packages if not tsconfig.installed_package(it, manifest.parent, files)}

    def imports_package(self, code: str, package: str) -> bool:
        return any(f"{each}/".startswith(f"{package}/") for each in _SPECIFIER.findall(code))

    def project_root(self, path: Path, files: ProjectFiles) -> Path:
        config = files.once(tsconfig.nearest, path.parent)
        if config and config.is_relative_to(files.root):
            return config.parent
        return files.nearest(path, lambda folder: files.has(folder, "package.json"))

    def dependencies(self, root: Path, sources: Sequence[Path], trial: Trial) -> set[Path | str]:
        files = trial.files
        try:
            file = tsconfig.nearest(root, files)
            configs = tsconfig.with_references(file, files) if file else []
        except MisconfiguredError:  # Its own check reports that.
            configs = []
        used: set[Path | str] = set()
        for config in configs:
            used.update(config.files, config.included)
        imports = {
            (path.parent, specifier)
            for path in sources
            for specifier in _SPECIFIER.findall(trial.peek(path))
        }
        for folder, specifier in imports:
            used.update(_targets(specifier, folder, configs, files))
        return used

    def changes_settings(self, change: FileChange) -> bool:
        is_manifest = change.path.name == "package.json"
        is_config = tsconfig.is_config(change.path, f"{change.before}{change.after}")
        if change.unreadable or not (is_manifest or is_config):
            return False
        try:
            new = _meaning(change.after, change.path)
        except MisconfiguredError:  # It configures nothing, and the JSON server says why.
            return False
        try:
            return _meaning(change.before, change.path) != new or change.moved_from is not None
        except MisconfiguredError:
            return True

    def is_settings_file(self, path: Path, text: str) -> bool:
        return tsconfig.is_config(path, text)

    def settings_in_force(self, path: Path, root: Path, read: Read) -> Table | None:
        return settings.in_force(path, root, read)

    def loosened(self, old: Table | None, new: Table | None) -> Iterator[str]:
        return settings.loosened(old, new)


CHECKING = ScriptChecking()


def _targets(
    specifier: str, folder: Path, configs: Sequence[tsconfig.Tsconfig], files: ProjectFiles
) -> Iterator[Path]:
    """Everywhere that an import in `folder` may lead."""
    if specifier.startswith("."):
        yield tsconfig.joined(folder, specifier)
        return
    name = _PACKAGE_NAME.match(specifier)
    if name and (package := tsconfig.installed_package(name[0], folder, files)):
        target, root = package.resolve(), files.root.resolve()
        if target.is_relative_to(root) and "node_modules" not in target.relative_to(root).parts:
            yield files.root / target.relative_to(root)
    for config in configs:
        base_url = config.options.get("baseUrl")
        targets = [specifier] if base_url else []
        for alias, patterns in table_at(config.options, "paths").items():
            head, star, _ = alias.partition("*")
            if specifier == alias or (star and specifier.startswith(head)):
                rest = specifier.removeprefix(head)
                targets += [str(pattern).replace("*", rest) for pattern in list_of(patterns)]
        # The options are merged, so any of the files may be the one that they are relative to.
        for file in config.files:
            yield from (tsconfig.joined(file.parent / str(base_url or ""), to) for to in targets)


def _meaning(text: str | None, path: Path) -> Table | None:
    table = None if text is None else parse_settings(text, path)
    if path.name == "package.json":
        return {key: value for key, value in (table or {}).items() if key in _RESOLUTION}
    return table
