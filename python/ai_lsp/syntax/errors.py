"""Where a grammar finds a text malformed."""

from collections.abc import Iterator

from tree_sitter import Node

from ai_lsp.syntax.grammars import parse


def syntax_errors(text: str, language: str) -> list[tuple[int, int]] | None:
    """Each error's start and end as string offsets, in order, or None without a grammar.

    Something that is missing has an empty range. An error inside another is not listed.
    """
    tree = parse(text, language)
    if tree is None:
        return None
    encoded = text.encode(errors="replace")
    errors = []
    byte = offset = 0
    for node in _error_nodes(tree.root_node):
        start = offset + len(encoded[byte : node.start_byte].decode(errors="ignore"))
        offset = start + len(encoded[node.start_byte : node.end_byte].decode(errors="ignore"))
        byte = node.end_byte
        errors.append((start, offset))
    return errors


def _error_nodes(root: Node) -> Iterator[Node]:
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        faulty = [] if node.is_error else [child for child in node.children if child.has_error]
        if faulty:
            pending += reversed(faulty)
        else:
            yield node
