"""What the commands that give a verdict share: their flags, their gate and their output."""

import contextlib
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ai_lsp.changes.paths import inside
from ai_lsp.checkers import Checkers
from ai_lsp.cli.output import Exit, TerminalProgress
from ai_lsp.domain.edits import FileChange, Overlay
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.formats import ci
from ai_lsp.gate.formats.annotations import annotations
from ai_lsp.gate.formats.json import as_json
from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.journal import Journal
from ai_lsp.gate.report import Report
from ai_lsp.settings.schema import Policy, Settings
from ai_lsp.system.closing import closing
from ai_lsp.system.workspace import find_root


def add_verdict_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--policy", choices=get_args(Policy), help="which findings count")
    output = parser.add_mutually_exclusive_group()
    formats = ("text", "json", "github", "sarif", "gitlab")
    output.add_argument("--format", choices=formats, default="text", help="(default: text)")
    output.add_argument(
        "--json", action="store_const", const="json", dest="format", help="print one JSON object"
    )


def with_flags(settings: Settings, arguments: Namespace) -> Settings:
    return replace(settings, policy=arguments.policy or settings.policy)


def locate(given: Path) -> tuple[Path, Path]:
    """A file's workspace, and its path there.

    A name that begins in the current workspace may not leave it, by `..` or through a link.
    """
    current, absolute = find_root(Path.cwd()), given.absolute()
    if absolute.is_relative_to(current) and not Path.home().is_relative_to(current):
        inside(absolute, current)
    path = Path(os.path.realpath(absolute.parent), absolute.name)
    root = find_root(path.parent)
    inside(path, root)
    return root, path


@contextlib.asynccontextmanager
async def open_gate(
    root: Path,
    settings: Settings,
    underlay: Overlay | None = None,
    approvals: Approvals | None = None,
) -> AsyncIterator[Gate]:
    checkers = Checkers(root, settings, progress=TerminalProgress(), underlay=underlay)
    async with closing(checkers):
        yield Gate(checkers, approvals)


def announce(
    report: Report, changes: Sequence[FileChange], gate: Gate, caller: str, form: str
) -> Exit:
    root = gate.root
    Journal(root).record(report, caller, changes, gate.settings.exclude)
    if form == "text":
        is_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
        print(describe(report, root, next_step=ci.next_step(report) if is_ci else ""))
    elif form == "json":
        print(json.dumps(as_json(report, root)))
    elif form == "github":
        print(
            ci.log(report, root), *ci.github_commands(annotations(report, changes, root)), sep="\n"
        )
        _add_to_step_summary(ci.github_summary(report, root))
    else:
        remarks = annotations(report, changes, root)
        print(ci.log(report, root), file=sys.stderr)  # The report itself goes into a file.
        print(json.dumps(ci.sarif(remarks, root) if form == "sarif" else ci.gitlab(remarks)))
    return Exit.FAILED if report.verdict.held else Exit.OK


def _add_to_step_summary(markdown: str) -> None:
    if name := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with Path(name).open("a", encoding="utf-8") as summary:
                summary.write(markdown)
        except OSError as error:
            print(f"ai-lsp: Cannot write the summary {name}: {error.strerror}.", file=sys.stderr)
