"""The one test of whether a file's text may be shown to a model."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from ai_lsp.domain.notebooks import notebook_behind
from ai_lsp.domain.secrets import is_secret_file


def why_private(path: Path, root: Path, exclude: Sequence[str], text: str = "") -> str | None:
    """Why the file must stay out of every prompt, or None if it need not."""
    # A link with a harmless name may lead to a private file.
    for name in {path, path.resolve(), notebook_behind(path) or path}:
        if is_secret_file(name, text):
            return "This file holds secrets, so it is never shown to a model."
        relative = name.relative_to(root if name.is_relative_to(root) else name.anchor)
        if _patterns(tuple(exclude)).match_file(_composed(str(relative))):
            return "This file matches the setting `exclude`, so it is never shown to a model."
    return None


@cache
def _patterns(exclude: tuple[str, ...]) -> GitIgnoreSpec:
    # Negations are dropped: with one, a repository could undo the user's own exclusions.
    return GitIgnoreSpec.from_lines(_composed(each) for each in exclude if not each.startswith("!"))


def _composed(text: str) -> str:
    """Joins accents to their letters, which macOS may store apart."""
    return unicodedata.normalize("NFC", text)
