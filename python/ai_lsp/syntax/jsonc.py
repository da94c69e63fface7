"""JSON with comments: reads it, and edits it so that all else stays as its author wrote it."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_TOKEN = re.compile(
    r"""
    "(?:[^"\\\n]|\\.)*"
    | (?P<comment> //[^\r\n]* | /\*.*?\*/ )
    | (?P<trailing_comma> ,(?=\s*[\]}]) )
    | [\[\]{}]
    | [^\s,:"/\[\]{}]+
    """,
    re.DOTALL | re.VERBOSE,
)


def loads(text: str) -> Any:
    """Parses JSON that may have comments and trailing commas. A blank text is an empty object."""
    plain = _blanked(_blanked(text, "comment"), "trailing_comma")
    return json.loads(plain.rstrip() or "{}", strict=False)


def _blanked(text: str, kind: str) -> str:
    """The text with spaces for each token of this kind, so that offsets and lines still hold."""
    return _TOKEN.sub(lambda token: re.sub(".", " ", token[0]) if token[kind] else token[0], text)


@dataclass
class Node:
    """A value's span. `lead` is where its key starts, if it has one."""

    key: str | None
    lead: int
    start: int
    end: int
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str) -> "Node | None":
        # Of two equal keys, the last counts.
        return next((child for child in reversed(self.children) if child.key == key), None)


class JsonText:
    """Editable JSON that may have comments, but no trailing commas. Raises ValueError otherwise.

    `without` undoes `appended` byte for byte, except for the blanks inside an empty container.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._bare = _blanked(text, "comment")
        self.value = json.loads(self._bare)
        self.root = _tree(self._bare)
        self._newline = "\r\n" if "\r\n" in text else "\n"

    @property
    def has_comments(self) -> bool:
        return self._bare != self.text

    def value_of(self, node: Node) -> Any:
        return json.loads(self._bare[node.start : node.end])

    def find(self, *keys: str) -> Node | None:
        node: Node | None = self.root
        for key in keys:
            node = node and node.child(key)
        return node

    def is_blank(self, node: Node) -> bool:
        """Whether a container holds nothing, not even a comment."""
        return not self.text[node.start + 1 : node.end - 1].strip()

    def appended(self, parent: Node, value: object, key: str | None = None) -> "JsonText":
        """Adds a last member to a container, laid out like its surroundings."""
        text, label = self.text, "" if key is None else f"{json.dumps(key)}: "
        at = len(text[: parent.end - 1].rstrip())
        last = parent.children[-1] if parent.children else None
        if self.root.children and "\n" not in text[self.root.start : self.root.end]:
            added = (" " if last else "") + label + json.dumps(value, ensure_ascii=False)
        else:
            margin = self._margin(parent.start)
            is_on_own_line = last and "\n" in text[parent.start : last.lead]
            inner = self._margin(last.lead) if last and is_on_own_line else margin + self._step
            lines = label + json.dumps(value, indent=self._step, ensure_ascii=False)
            added = f"\n{lines}".replace("\n", self._newline + inner)
            if not last and "\n" not in text[at : parent.end]:
                added += self._newline + margin
        if last:
            return JsonText(f"{text[: last.end]},{text[last.end : at]}{added}{text[at:]}")
        return JsonText(text[:at] + added + text[at:])

    def without(self, parent: Node, child: Node) -> "JsonText":
        """Removes a member with its comma."""
        text, start = self.text, len(self.text[: child.lead].rstrip())
        shares_line = text[child.end :].lstrip(", \t")[:1] not in "\r\n"
        if shares_line and any(
            found.end() >= start > found.start() and found[0].startswith("//")
            for found in _TOKEN.finditer(text)
        ):
            start = child.lead  # The line break must stay, or the comment would swallow the rest.
        cuts = [(start, child.end)]
        if child is not parent.children[-1]:
            comma = self._bare.index(",", child.end)
            cuts.append((comma, comma + 1))
        elif len(parent.children) > 1:
            comma = self._bare.rindex(",", 0, child.lead)
            cuts.append((comma, comma + 1))
        for begin, end in sorted(cuts, reverse=True):
            text = text[:begin] + text[end:]
        return JsonText(text)

    def replaced(self, node: Node, source: str) -> "JsonText":
        return JsonText(self.text[: node.start] + source + self.text[node.end :])

    @property
    def _step(self) -> str:
        return (self._margin(self.root.children[0].lead) if self.root.children else "") or "  "

    def _margin(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]


def _tree(bare: str) -> Node:
    """The spans of all values in valid JSON that has no comments."""
    top = Node(None, 0, 0, 0)
    stack: list[tuple[Node, bool]] = [(top, False)]
    key: re.Match[str] | None = None
    for token in _TOKEN.finditer(bare):
        parent, has_keys = stack[-1]
        if token[0] in ("]", "}"):
            stack.pop()[0].end = token.end()
        elif has_keys and key is None:
            key = token
        else:
            node = Node(json.loads(key[0]) if key else None, (key or token).start(), *token.span())
            parent.children.append(node)
            key = None
            if token[0] in ("[", "{"):
                stack.append((node, token[0] == "{"))
    return top.children[0]
