"""Files that get no suggestion at all, decided before anything reads them closely."""

from ai_lsp.domain.completion import CompletionContext, Silence
from ai_lsp.domain.secrets import is_secret_file
from ai_lsp.system.files import MAX_FILE_BYTES

MAX_LINE_LENGTH = 20_000
TOO_LARGE = Silence("The file is larger than the limit of 2 MB.")


def refusal(context: CompletionContext) -> Silence | None:
    text = context.text
    if _is_secret(context):
        return Silence("This file holds secrets, so it is never shown to a model.")
    if len(text) > MAX_FILE_BYTES or len(text.encode(errors="replace")) > MAX_FILE_BYTES:
        return TOO_LARGE
    if max(map(len, text.split("\n"))) > MAX_LINE_LENGTH:
        return Silence(f"The file has a line longer than {MAX_LINE_LENGTH:,} characters.")
    return None


def _is_secret(context: CompletionContext) -> bool:
    if context.language == "dotenv":
        return True
    # A link with a harmless name may lead to a secret file.
    names = (context.path, context.path.resolve()) if context.path else ()
    return any(is_secret_file(name, context.text) for name in names)
