"""Random edits of real code. Each maker gives `{path: (before, after)}`, or None for no place."""

import re
from functools import cache

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.registry import language_id, syntax_for

_FUNCTIONS = {"function_definition", "function_declaration", "method_definition"}
_TYPES = {"class_definition", "class_declaration", "interface_declaration", "enum_declaration"}
_OTHERS = {"type_alias_declaration", "property_signature", "public_field_definition"}
_WRAPPERS = {"decorated_definition", "export_statement"}
_ACCESSES = {"attribute": "attribute", "member_expression": "property"}


class Editor:
    """Picks files by their size, so that every line is as likely as any other."""

    def __init__(self, files, random):
        self.texts = {path: path.read_bytes() for path in files}
        self._random = random

    def make(self, kind):
        while True:
            (path,) = self._random.choices(list(self.texts), map(len, self.texts.values()))
            if edit := getattr(self, f"_{kind}")(path):
                return [FileChange(p, old.decode(), new.decode()) for p, (old, new) in edit.items()]

    def _rename(self, path):
        if node := self._pick(path, _FUNCTIONS | _TYPES | _OTHERS):
            end = node.child_by_field_name("name").end_byte
            return self._spliced(path, end, end, b"Next")
        return None

    def _remove(self, path):
        node = self._pick(path, _FUNCTIONS | _TYPES)
        if node and len((node := _whole(node)).parent.named_children) > 2:
            return self._spliced(path, *self._lines_of(path, node), b"")
        return None

    def _add_parameter(self, path):
        if not (node := self._pick(path, _FUNCTIONS)):
            return None
        parameters = node.child_by_field_name("parameters")
        first = next(iter(parameters.named_children), None)
        if first and first.text in (b"self", b"cls"):
            return self._spliced(path, first.end_byte, first.end_byte, b", extra: bytes")
        start = parameters.start_byte + 1
        added = b"extra: bytes, " if path.suffix == ".py" else b"extra: symbol, "
        return self._spliced(path, start, start, added)

    def _change_type(self, path):
        node = self._pick(path, _FUNCTIONS | _OTHERS)
        part = node and (
            node.child_by_field_name("return_type") or node.child_by_field_name("type")
        )
        if not part:
            return None
        other = b"bytes" if path.suffix == ".py" else b": symbol"
        return self._spliced(path, part.start_byte, part.end_byte, other)

    def _misspell_member(self, path):
        node = self._pick(path, _ACCESSES.keys())
        if not node or len((name := node.child_by_field_name(_ACCESSES[node.type])).text) < 4:
            return None
        at = name.start_byte + self._random.randrange(1, len(name.text))
        return self._spliced(path, at, at, b"q")

    def _change_result(self, path):
        """It changes a body alone, and with it any type that is inferred."""
        node = self._pick(path, {"return_statement"})
        if not node or not node.named_children:
            return None
        results = (b"return [b'']", b"yield 1") if path.suffix == ".py" else (b"return { b: 1 };",)
        return self._spliced(path, node.start_byte, node.end_byte, self._random.choice(results))

    def _comment(self, path):
        if not (node := self._pick(path, _FUNCTIONS)):
            return None
        start, _ = self._lines_of(path, _whole(node))
        mark = b"#" if path.suffix == ".py" else b"//"
        indent = b" " * _whole(node).start_point.column
        return self._spliced(path, start, start, indent + mark + b" Looked at again.\n")

    def _move(self, path):
        """Takes a function past as many as three of the next ones."""
        node = self._pick(path, _FUNCTIONS)
        last = node = node and _whole(node)
        for _ in range(self._random.randint(1, 3) if node else 0):
            following = last.next_named_sibling
            while following and following.type == "comment":
                following = following.next_named_sibling
            last = following or last
        if last == node:
            return None
        (start, middle), (_, end) = self._lines_of(path, node), self._lines_of(path, last)
        text = self.texts[path]
        return self._spliced(path, start, end, text[middle:end] + b"\n" + text[start:middle])

    def _rename_everywhere(self, path):
        node = self._pick(path, _FUNCTIONS | _TYPES)
        name = node.child_by_field_name("name").text if node else b""
        if len(name) < 6 or name.startswith(b"__") or name == b"constructor":
            return None
        word = re.compile(rb"(?<![\w/$])%s(?![\w$])" % re.escape(name))
        pairs = {
            path: (old, word.sub(name + b"Next", old))
            for path, old in self.texts.items()
            if name in old
        }
        return {path: (old, new) for path, (old, new) in pairs.items() if old != new}

    def _write_back(self, path):
        node = self._pick(path, _FUNCTIONS)
        if not node or len((node := _whole(node)).parent.named_children) < 3:
            return None
        ((original, without),) = self._spliced(path, *self._lines_of(path, node), b"").values()
        return {path: (without, original)}

    def _pick(self, path, kinds):
        nodes = [node for node in _nodes(self.texts[path], language_id(path)) if node.type in kinds]
        return self._random.choice(nodes) if nodes else None

    def _lines_of(self, path, node):
        text = self.texts[path]
        return text.rfind(b"\n", 0, node.start_byte) + 1, text.find(
            b"\n", node.end_byte
        ) + 1 or len(text)

    def _spliced(self, path, start, end, replacement):
        old = self.texts[path]
        return {path: (old, old[:start] + replacement + old[end:])}


BREAKING = ("rename", "remove", "add_parameter", "change_type", "misspell_member")
HARMLESS = ("comment", "move", "rename_everywhere", "write_back")


def _whole(node):
    return node.parent if node.parent.type in _WRAPPERS else node


@cache
def _nodes(text, language):
    wanted = _FUNCTIONS | _TYPES | _OTHERS | _ACCESSES.keys() | {"return_statement"}
    found, pending = [], [syntax_for(language).parse(text.decode()).root]
    while pending:
        node = pending.pop()
        pending += node.named_children
        if node.type in wanted:
            found.append(node)
    return found
