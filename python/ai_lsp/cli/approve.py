"""`ai-lsp approve`: shows a person a held change, and asks whether to let it through."""

import difflib
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.cli.output import Exit
from ai_lsp.domain.errors import InputError
from ai_lsp.domain.positions import with_lf
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.held_edits import HeldFile
from ai_lsp.gate.journal import Entry, Journal
from ai_lsp.system.workspace import find_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the identifier that the HOLD gave")


def run(arguments: Namespace) -> Exit:
    # An agent's commands have pipes, and a person's a terminal.
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("Only a person can approve a change: run this in a terminal.")
    root, entry = _find(arguments.id.strip().lower())
    files = Journal(root).edits.files(entry.id)
    if files is None:
        print("The text of this change is no longer kept, so it cannot be shown.")
    for file in files or ():
        print(_printable(_diff(file)))
    print(_printable(f"Held for {entry.caller}: {', '.join(entry.files)}\n{entry.reason}"))
    for place in entry.places:
        print(_printable(f"  {place.path}:{place.label}:{place.column}: {place.message}"))
    print("Let this change through, once? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print("Not approved.")
        return Exit.FAILED
    Approvals(root).grant(entry.id)
    print("Approved. The very same change will pass once, within a day.")
    return Exit.OK


def _find(change_id: str) -> tuple[Path, Entry]:
    here = Path.cwd().resolve()
    for root in (here, *here.parents):
        if entry := Journal(root).held(change_id):
            return root, entry
    raise InputError(
        f"No change {change_id} was held lately in {find_root(here)}. Run this in its workspace."
    )


def _diff(file: HeldFile) -> str:
    if file.hidden_because:
        return f"{file.name} is not shown. {file.hidden_because}\n"
    before, after = (
        with_lf(text or "").removesuffix("\n").split("\n") for text in (file.before, file.after)
    )
    lines = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    new_name = file.name if file.after is not None else "deleted"
    return "\n".join([f"--- {file.old_name}", f"+++ {new_name}", *lines, ""])


def _printable(text: str) -> str:
    """Masks control characters: a change's names must not redraw what the person reads."""
    return "".join(each if each.isprintable() or each in "\n\t" else "?" for each in text)
