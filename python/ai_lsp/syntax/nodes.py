"""Reading tree-sitter nodes, any of which may be absent in unfinished code."""

from tree_sitter import Node


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field_text(node: Node, field: str) -> str:
    return text_of(node.child_by_field_name(field))


def ancestry(root: Node, byte: int) -> list[Node]:
    """The nodes that hold this byte, the root first."""
    path = [root]
    leaf = root.descendant_for_byte_range(byte, byte + 1)
    # Node.parent searches from the root each time, which is quadratic in deep trees.
    while leaf and path[-1] != leaf and (child := path[-1].child_with_descendant(leaf)):
        path.append(child)
    return path
