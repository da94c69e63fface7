"""The table of tree-sitter grammars. A grammar is loaded when it is first needed."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Parser, Tree

# Language identifier: the wheel's module, and its function that gives the grammar.
_GRAMMARS = {
    "python": ("tree_sitter_python", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "typescriptreact": ("tree_sitter_typescript", "language_tsx"),
    "javascript": ("tree_sitter_javascript", "language"),
    "javascriptreact": ("tree_sitter_javascript", "language"),
    "go": ("tree_sitter_go", "language"),
    "rust": ("tree_sitter_rust", "language"),
    "java": ("tree_sitter_java", "language"),
    "c": ("tree_sitter_c", "language"),
    "cpp": ("tree_sitter_cpp", "language"),
    "json": ("tree_sitter_json", "language"),
    "jsonc": ("tree_sitter_json", "language"),
}


@cache
def grammar(language: str) -> Language | None:
    if language not in _GRAMMARS:
        return None
    module, function = _GRAMMARS[language]
    return Language(getattr(import_module(module), function)())


def parse(text: str, language: str) -> Tree | None:
    """The tree, whose offsets count UTF-8 bytes, or None for a language without a grammar."""
    found = grammar(language)
    return Parser(found).parse(text.encode(errors="replace")) if found else None
