"""The import that a suggestion lacks, and where it belongs."""

from pathlib import Path

from ai_lsp.index.workspace import WorkspaceIndex
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.tree import text_of

_HEAD_CHARACTERS = 20_000


def only_import(
    name: str, following: str, path: Path, language: str, index: WorkspaceIndex | None
) -> str | None:
    """The one statement that can be meant by `name`, which the text `following` comes after."""
    known = {each.text for each in index.imports_of(name, into=path)} if index else set()
    if not known:
        return syntax_for(language).imports.standard_import(name, following)
    return known.pop() if len(known) == 1 else None


def import_line(text: str, language: str) -> int:
    """The line, from 0, below the file's leading imports, else below its header."""
    head, syntax = text[:_HEAD_CHARACTERS], syntax_for(language)
    if (tree := syntax.parse(head)) is None:
        return 0
    lines, line, has_code = head.split("\n"), 0, False
    for node in tree.root.named_children:
        below = node.end_point.row + 1
        if node.type in ("comment", "hash_bang_line"):
            # A comment that touches the code below belongs to that code.
            is_apart = below < len(lines) and not lines[below].strip()
            is_directive = text_of(node).startswith(("#!", "# -*-", "// @ts-", "///"))
            line = below if not has_code and (is_apart or is_directive) else line
            continue
        parts = [node, *node.named_children]
        is_prologue = [part.type for part in parts] == ["expression_statement", "string"]
        is_import = any(syntax.imports.read(part) for part in parts)
        if below >= len(lines) or node.has_error or not (is_prologue or is_import):
            break
        line, has_code = below, True
    return line
