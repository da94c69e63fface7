"""`ai-lsp gate`: a verdict on a proposed file, a patch, or a file as it is."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path, PurePath

from ai_lsp.changes.contents import change_between, read_bounded
from ai_lsp.changes.patches.unified import MAX_PATCH_BYTES, changes_from_patch
from ai_lsp.cli.output import Exit
from ai_lsp.cli.verdicts import add_verdict_flags, announce, locate, open_gate, with_flags
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.gate.report import Stage
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.files import decode, read_text, why_python_refuses
from ai_lsp.system.workspace import find_root


def configure(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("file", nargs="?", metavar="FILE", help="the file; it may be a new one")
    subject.add_argument("--patch", metavar="DIFF", help="a unified or git patch; - reads input")
    parser.add_argument("--proposed", metavar="NEW_FILE", help="FILE's new text; - reads input")
    add_verdict_flags(parser)


async def run(arguments: Namespace) -> Exit:
    if arguments.patch is not None and arguments.proposed is not None:
        raise InputError("--proposed goes with a FILE, not with --patch.")
    here = Path.cwd().resolve()
    root, path = (find_root(here), here) if arguments.file is None else locate(Path(arguments.file))
    async with open_gate(root, with_flags(load_settings(root), arguments)) as gate:
        if arguments.patch is not None:
            changes = changes_from_patch(_read(arguments.patch), root, here)
            report = await gate.judge(changes, Stage.FINISHED)
        elif arguments.proposed is not None:
            changes = [_proposal(path, arguments.proposed)]
            report = await gate.judge(changes, Stage.FINISHED)
        elif undecodable := _undecodable(path, read_bounded(path) or b""):
            changes = [undecodable]
            report = await gate.judge(changes, Stage.FINISHED)
        else:
            changes, report = [], await gate.judge_file(path)
    return announce(report, changes, gate, "gate", arguments.format)


def _proposal(path: Path, source: str) -> FileChange:
    content = _read(source)
    if undecodable := _undecodable(path, content):
        return undecodable
    before = read_text(path) if path.exists() else None
    # The target's name says how to read it, as with a Python coding line.
    label = Path(f"The proposed {path.name}")
    after = decode(content, label).text
    if is_secret_file(PurePath(Path(source).name)) and not is_secret_file(PurePath(path.name)):
        raise InputError(f"{source} holds secrets, which a verdict on {path.name} would quote.")
    return FileChange(path, before, after)


def _undecodable(path: Path, content: bytes) -> FileChange | None:
    """A module that Python would refuse is a fault to hold, not a wrong call."""
    return change_between(path, None, content) if why_python_refuses(content, path) else None


def _read(source: str) -> bytes:
    if source == "-":
        return sys.stdin.buffer.read(MAX_PATCH_BYTES + 1)
    try:
        with Path(source).open("rb") as file:
            return file.read(MAX_PATCH_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from error
