"""The mypy, ty and Pyright that a project configures and installs, on their command lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ai_lsp.domain.findings import Finding, Kind, Severity
from ai_lsp.languages.leniency import Table
from ai_lsp.languages.python import diagnostics, django
from ai_lsp.languages.python.environment import interpreter_for, site_folders
from ai_lsp.languages.python.scope import Scope, scope_of
from ai_lsp.languages.python.servers import UNSET, has_other_ty, installed_pyright, interpreter_of
from ai_lsp.languages.python.settings import configured_tools
from ai_lsp.languages.registry import syntax_for
from ai_lsp.lsp.classification import classify
from ai_lsp.lsp.command import Command, Output
from ai_lsp.lsp.install import NODE_ENVIRONMENT, node_program
from ai_lsp.lsp.kept_copy import KeptCopy
from ai_lsp.lsp.project import Project
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Launch
from ai_lsp.system.folders import name_for
from ai_lsp.system.platforms import EXE, SCRIPTS

# With `-m`, a module of the change could stand in for mypy or for the standard library.
_RUN_MYPY = "import sys; del sys.path[0]; from mypy.__main__ import console_entry as run; run()"
_MYPY_FLAGS = (
    *("--show-column-numbers", "--show-error-end", "--show-error-codes", "--hide-error-context"),
    *("--no-pretty", "--no-color-output", "--no-error-summary"),
    *("--no-install-types", "--interactive"),  # Or it may download stubs.
)
_MYPY_LINE = re.compile(
    r"^(?P<file>.+?):(?P<numbers>\d+(:\d+)*): error: (?P<message>.*?)(  \[(?P<code>[\w-]+)\])?\r?$",
    re.MULTILINE,
)
_TY_LINE = re.compile(
    r"^(?P<file>.+?):(?P<line>\d+):(?P<column>\d+): (?P<severity>error|warning)"
    r"\[(?P<code>[\w-]+)\]:? (?P<message>.*?)\r?$",
    re.MULTILINE,
)
_IGNORED_FILE = re.compile(r"^# mypy:.*ignore[-_]errors(?! *= *False)", re.MULTILINE)
_ANNOTATED_PARAMETERS = ("typed_parameter", "typed_default_parameter")


def commands(root: Path, files: ProjectFiles) -> list[Command]:
    """A member of a monorepo that configures none has those of the nearest folder that does.

    Where the user has chosen a checker, only that one may decide.
    """
    above = (folder for folder in root.parents if folder.is_relative_to(files.root))
    home = next((it for it in (root, *above) if files.once(configured_tools, it)), root)
    tools, choice = files.once(configured_tools, home), files.settings.python_checker
    found: list[Command] = []
    for name, kind in (("mypy", Mypy), ("ty", Ty), ("pyright", Pyright)):
        if name in tools and choice in ("auto", name):
            interpreter = files.once(interpreter_of, home)
            is_shared = interpreter == files.once(interpreter_of, root)
            if is_shared and (program := kind.find(home, interpreter)):
                project = Project(home, name, interpreter, is_enforced=True)
                found.append(kind(project, program, scope_of(name, tools[name], home, files)))
    return found


@dataclass(frozen=True)
class _PythonCommand(Command):
    program: Path
    scope: Scope

    @staticmethod
    def find(root: Path, interpreter: Path) -> Path | None:
        raise NotImplementedError

    def covers(self, path: Path) -> bool:
        """Notebooks and scripts with no extension stay with our server."""
        return path.suffix in (".py", ".pyi") and self.scope.covers(path)

    def skips(self, finding: Finding, text: str) -> bool:
        return finding.checker == django.CHECKER

    def _python(self, copy: KeptCopy) -> str:
        assert self.project.interpreter
        return str(interpreter_for(copy, self.project.interpreter))


@dataclass(frozen=True)
class Mypy(_PythonCommand):
    @staticmethod
    def find(root: Path, interpreter: Path) -> Path | None:
        return _installed("mypy/__main__.py", site_folders(interpreter)[1])

    def launch(self, copy: KeptCopy, files: ProjectFiles) -> Launch:
        cache = f"--cache-dir={copy.cache / 'mypy' / name_for(self.project.root)}"
        command = (self._python(copy), "-B", "-c", _RUN_MYPY, cache, *_MYPY_FLAGS)
        return Launch((*command, *self.scope.arguments), UNSET)

    def findings(self, output: Output) -> Iterator[Finding]:
        found = list(_MYPY_LINE.finditer(output.stdout))
        if output.status != bool(found):  # With status 2, an error has kept it from checking.
            raise output.failure("mypy")
        for each in found:
            line, column, *end = [*map(int, each["numbers"].split(":")), 1]
            last = (end[0], end[1] + 1) if len(end) > 1 else None
            place = output.place(each["file"], (line, column), last)
            raw = Finding(place, Severity.ERROR, "mypy", each["code"] or "", each["message"])
            yield classify(raw, *diagnostics.MYPY)

    def skips(self, finding: Finding, text: str) -> bool:
        """By default it passes over every function that has no annotation."""
        is_import = finding.kind is Kind.MISSING_IMPORT
        if (is_import and not self.scope.has_missing_imports) or _IGNORED_FILE.search(text):
            return True
        tree = None if self.scope.has_untyped_functions else syntax_for("python").parse(text)
        for node in tree.path_to(finding.place.start + 1) if tree else ():
            if node.type == "function_definition" and not node.child_by_field_name("return_type"):
                parameters = node.child_by_field_name("parameters")
                kinds = {each.type for each in parameters.children} if parameters else set()
                if kinds.isdisjoint(_ANNOTATED_PARAMETERS):
                    return True
        return super().skips(finding, text)


@dataclass(frozen=True)
class Ty(_PythonCommand):
    @staticmethod
    def find(root: Path, interpreter: Path) -> Path | None:
        prefix, _ = site_folders(interpreter)
        program = _installed(f"{SCRIPTS}/ty{EXE}", [prefix])
        return program if has_other_ty(interpreter) else None

    def launch(self, copy: KeptCopy, files: ProjectFiles) -> Launch:
        options = ("--output-format=concise", "--color=never", "--no-respect-ignore-files")
        command = (str(self.program), "check", *options, f"--python={self._python(copy)}")
        return Launch((*command, *self.scope.arguments), UNSET)

    def findings(self, output: Output) -> Iterator[Finding]:
        found = list(_TY_LINE.finditer(output.stdout))
        if output.status > bool(found):
            raise output.failure("ty")
        for each in found:
            if ".ipynb" in each["file"]:  # It reads them unasked, and they stay with our server.
                continue
            place = output.place(each["file"], (int(each["line"]), int(each["column"])))
            raw = Finding(place, Severity(each["severity"]), "ty", each["code"], each["message"])
            yield classify(raw, *diagnostics.TY)


@dataclass(frozen=True)
class Pyright(_PythonCommand):
    @staticmethod
    def find(root: Path, interpreter: Path) -> Path | None:
        return installed_pyright(root, interpreter)

    def launch(self, copy: KeptCopy, files: ProjectFiles) -> Launch:
        options = ("--outputjson", "--pythonpath", self._python(copy))
        command = (node_program(files.programs), str(self.program), *options)
        return Launch((*command, *self.scope.arguments), {**UNSET, **NODE_ENVIRONMENT})

    def findings(self, output: Output) -> Iterator[Finding]:
        try:
            entries: list[Table] = json.loads(output.stdout)["generalDiagnostics"]
        except (ValueError, KeyError):
            raise output.failure("Pyright") from None
        for entry in entries:
            if entry["severity"] in ("error", "warning"):
                edges = entry.get("range", {"start": {"line": 0, "character": 0}}).values()
                span = [(edge["line"] + 1, edge["character"] + 1) for edge in edges]
                place, severity = output.place(entry["file"], *span), Severity(entry["severity"])
                raw = Finding(place, severity, "pyright", entry.get("rule", ""), entry["message"])
                yield classify(raw, *diagnostics.PYRIGHT)


def _installed(name: str, folders: Sequence[Path]) -> Path | None:
    return next((folder / name for folder in folders if (folder / name).is_file()), None)
