"""Errors that a notebook's cell has only because it is checked as a plain script."""

from ai_lsp.domain.findings import Finding
from ai_lsp.domain.notebooks import notebook_behind
from ai_lsp.languages.registry import syntax_for

_OUTSIDE_COROUTINE = ("outside of an asynchronous function", "async function")
_MISSING_IMPORT = ("import-not-found", "reportMissingImports")
_FUNCTIONS = ("function_definition", "lambda")


def is_fine_in_notebook(error: Finding, text: str) -> bool:
    """The kernel brings IPython with it, and runs each cell as a coroutine."""
    if notebook_behind(error.place.path) is None:
        return False
    if error.code in _MISSING_IMPORT and error.place.source_line.startswith("from IPython"):
        return True
    is_asynchronous = any(words in error.message for words in _OUTSIDE_COROUTINE)
    if not is_asynchronous or not (tree := syntax_for("python").parse(text)):
        return False
    return not any(node.type in _FUNCTIONS for node in tree.path_to(error.place.start + 1))
