"""Cursor fixtures: source text in which `$0` marks the cursor."""

from ai_lsp.domain.completion import CompletionContext
from ai_lsp.languages.registry import languages

DIALECTS = [identifier for language in languages() for identifier in language.extensions]

CURSOR = "$0"


def context_at(text, language="python", path=None):
    assert text.count(CURSOR) == 1, f"a fixture needs exactly one {CURSOR}"
    before, after = text.split(CURSOR)
    return CompletionContext.between(before, after, language, path)
