"""`cargo check`, which decides a finished change, and the manifests that say what it builds."""

import json
import os
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ai_lsp.domain.errors import CheckerError
from ai_lsp.domain.findings import Finding, Severity
from ai_lsp.languages.rust import diagnostics, tools
from ai_lsp.lsp.command import Command, Output
from ai_lsp.lsp.config_files import list_of, table_at
from ai_lsp.lsp.connection import Json
from ai_lsp.lsp.kept_copy import KeptCopy
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.lsp.server import Launch

_OPTIONS = ("--workspace", "--all-targets", "--keep-going", "--quiet", "--message-format=json")
_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING}


@dataclass(frozen=True)
class CargoCheck(Command):
    def launch(self, copy: KeptCopy, files: ProjectFiles) -> Launch:
        """It runs in the real folder, to get the toolchain and the settings that hold there."""
        root = self.project.root
        manifest = f"--manifest-path={copy.locate(root / 'Cargo.toml')}"
        command = (str(tools.CARGO.find(files.programs)), "check", manifest, *_OPTIONS)
        environment = tools.environment(copy.cache / "cargo", files.programs)
        return Launch(command, environment, folder=root if root.is_dir() else None)

    def findings(self, output: Output) -> Iterable[Finding]:
        entries = (json.loads(line) for line in output.stdout.split("\n") if line.startswith("{"))
        messages = (entry["message"] for entry in entries if entry["reason"] == "compiler-message")
        # A file is compiled once for each target that includes it.
        found = dict.fromkeys(it for each in messages for it in self._finding(each, output))
        if output.status and not any(each.severity is Severity.ERROR for each in found):
            raise CheckerError(f"cargo check failed: {_cause(output.stderr)}")
        return found

    def skips(self, finding: Finding, text: str) -> bool:
        return finding.code == diagnostics.UNLINKED_SYNTAX

    def blind_spot(self, findings: Sequence[Finding]) -> str:
        if any(finding.severity is Severity.ERROR for finding in findings):
            return "cargo check stops at a crate that has errors, and one has."
        return ""

    def _finding(self, message: Json, output: Output) -> Iterator[Finding]:
        span = next((span for span in message["spans"] if span["is_primary"]), None)
        if not span or message["level"] not in _SEVERITIES:
            return
        label = f": {span['label']}" if span["label"] else ""
        while span["expansion"]:  # The fault is with the use of a macro.
            span = span["expansion"]["span"]
        start, end = ((span[f"line_{edge}"], span[f"column_{edge}"]) for edge in ("start", "end"))
        place = output.place(span["file_name"], start, end)
        code = message["code"]["code"] if message["code"] else ""
        severity = _SEVERITIES[message["level"]]
        finding = Finding(place, severity, "cargo check", code, message["message"] + label)
        yield diagnostics.classified(finding)


def workspace_root(path: Path, files: ProjectFiles) -> Path:
    """The folder of the Cargo workspace that holds a file, or else of its package."""
    package = files.nearest(path, lambda folder: files.has(folder, "Cargo.toml"))
    root = files.nearest(path, lambda folder: "workspace" in files.once(manifest, folder))
    content = files.once(manifest, root)
    excluded = (root / str(name) for name in list_of(table_at(content, "workspace").get("exclude")))
    is_member = "workspace" in content and not any(map(package.is_relative_to, excluded))
    return root if is_member else package


def manifest(folder: Path, files: ProjectFiles) -> dict[str, Any]:
    try:
        return tomllib.loads(files.text(folder / "Cargo.toml"))
    except tomllib.TOMLDecodeError:  # Cargo will say what is wrong.
        return {}


def paths_in(table: dict[str, Any], folder: Path) -> Iterator[Path]:
    """What a manifest names by `path`, such as its dependencies."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from paths_in(value, folder)
        elif key == "path":
            yield Path(os.path.normpath(folder / str(value)))


def _cause(stderr: str) -> str:
    """Cargo's error and its causes, in one line."""
    told = stderr[max(stderr.find("error"), 0) :].removeprefix("error: ")
    cause = " ".join(told.partition("\nnote:")[0].split())[:400].rstrip(".")
    return f"{cause}. Run `cargo fetch`." if "offline" in stderr else f"{cause}."
