"""What the commands that give a verdict share: their flags, their gate and their output."""

import contextlib
import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from ai_lsp.changes.paths import inside
from ai_lsp.checkers import Checkers
from ai_lsp.cli.output import Exit, TerminalProgress
from ai_lsp.domain.edits import FileChange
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
    parser.add_argument("--json", action="store_true", help="print one JSON object")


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
async def open_gate(root: Path, settings: Settings) -> AsyncIterator[Gate]:
    async with closing(Checkers(root, settings, progress=TerminalProgress())) as checkers:
        yield Gate(checkers)


def announce(
    report: Report, changes: Sequence[FileChange], gate: Gate, caller: str, *, in_json: bool
) -> Exit:
    root = gate.root
    Journal(root).record(report, caller, changes, gate.settings.exclude)
    print(json.dumps(as_json(report, root)) if in_json else describe(report, root))
    return Exit.FAILED if report.verdict.held else Exit.OK
