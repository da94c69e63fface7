"""Decides whether a cursor gets a suggestion, and gathers the agents' reports on it."""

from dataclasses import dataclass
from pathlib import Path

from ai_lsp.agents.constraints import SuffixConstraintAgent
from ai_lsp.agents.intent import CursorWindowIntentAgent
from ai_lsp.domain.completion import CompletionContext, Silence
from ai_lsp.domain.constraints import SuffixConstraints
from ai_lsp.domain.intent import EditIntent, Extent
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import MAX_FILE_BYTES
from ai_lsp.system.privacy import why_private

MAX_LINE_LENGTH = 20_000
TOO_LARGE = Silence("The file is larger than the limit of 2 MB.")


@dataclass(frozen=True)
class Cursor:
    """A place where a suggestion could help, with the agents' reports on it."""

    context: CompletionContext
    intent: EditIntent
    constraints: SuffixConstraints


def analyze_cursor(context: CompletionContext, root: Path, settings: Settings) -> Cursor | Silence:
    """Runs the agents on a cursor, or says why it gets no suggestion."""
    if refused := why_refused(context, root, settings):
        return refused
    intent = CursorWindowIntentAgent().analyze(context)
    if intent.extent is Extent.NOTHING:
        return Silence(intent.reason)
    return Cursor(context, intent, SuffixConstraintAgent().analyze(context))


def why_refused(context: CompletionContext, root: Path, settings: Settings) -> Silence | None:
    """Refuses a file that is private or too large, before anything reads it closely."""
    text = context.text
    # The editor may know a file as dotenv whatever its name.
    path = context.path if context.path and context.language != "dotenv" else root / ".env"
    if reason := why_private(path, root, settings.exclude, text):
        return Silence(reason)
    if _is_too_large(text):
        return TOO_LARGE
    if _has_long_line(text):
        return Silence(f"The file has a line longer than {MAX_LINE_LENGTH:,} characters.")
    return None


def _is_too_large(text: str) -> bool:
    if 4 * len(text) <= MAX_FILE_BYTES:  # No character takes more bytes.
        return False
    return len(text) > MAX_FILE_BYTES or len(text.encode(errors="replace")) > MAX_FILE_BYTES


def _has_long_line(text: str) -> bool:
    start = 0
    while len(text) - start > MAX_LINE_LENGTH:
        start = text.rfind("\n", start, start + MAX_LINE_LENGTH + 1) + 1
        if not start:
            return True
    return False
