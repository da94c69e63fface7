"""Files that get no suggestion at all, decided before anything reads them closely."""

from pathlib import Path

from ai_lsp.domain.completion import CompletionContext, Silence
from ai_lsp.settings.schema import Settings
from ai_lsp.system.files import MAX_FILE_BYTES
from ai_lsp.system.privacy import why_private

MAX_LINE_LENGTH = 20_000
TOO_LARGE = Silence("The file is larger than the limit of 2 MB.")


def refusal(context: CompletionContext, root: Path, settings: Settings) -> Silence | None:
    text = context.text
    # The editor may know a file as dotenv whatever its name.
    path = context.path if context.path and context.language != "dotenv" else root / ".env"
    if reason := why_private(path, root, settings.exclude, text):
        return Silence(reason)
    if len(text) > MAX_FILE_BYTES or len(text.encode(errors="replace")) > MAX_FILE_BYTES:
        return TOO_LARGE
    if max(map(len, text.split("\n"))) > MAX_LINE_LENGTH:
        return Silence(f"The file has a line longer than {MAX_LINE_LENGTH:,} characters.")
    return None
