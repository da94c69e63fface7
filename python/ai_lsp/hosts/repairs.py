"""Tells an agent that debts can be repaired by one command, which saves it an edit for each."""

import asyncio
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.domain.errors import AiLspError
from ai_lsp.domain.findings import Finding
from ai_lsp.domain.phrases import count
from ai_lsp.gate.assess import Scope
from ai_lsp.gate.warm import WarmGate
from ai_lsp.hosts import launcher
from ai_lsp.next_edit.finder import Finder
from ai_lsp.settings.schema import Settings

_SECONDS = 3  # The agent waits meanwhile.


async def note_on_repairs(
    root: Path, warm: WarmGate, settings: Settings, debts: Sequence[Finding]
) -> str:
    """A paragraph to add to the answer. It is empty if no repair is found in time."""
    if not debts:
        return ""
    scope = Scope(callers=[each.place.path for each in debts])
    try:
        async with asyncio.timeout(_SECONDS), warm.under(settings) as gate:
            changes = await asyncio.to_thread(changes_since_commit, root)
            found = await Finder(gate.checkers).all_for(changes, scope)
    except (AiLspError, TimeoutError):
        return ""
    if not found.repairs:
        return ""
    mended = [error for each in found.repairs for error in each.mends]
    return (
        f"\n\n{count(mended, 'error')} can be repaired mechanically: "
        f"`ai-lsp next` shows the checked edits, and `{_program()} next --apply` writes them."
    )


def _program() -> str:
    """The extension puts no `ai-lsp` on the PATH."""
    if not launcher.path().exists():
        return "ai-lsp"
    quote = launcher.for_any_shell if sys.platform == "win32" else shlex.quote
    return quote(launcher.path().as_posix())
