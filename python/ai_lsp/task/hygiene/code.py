"""What a change may not add to code. Strings and comments that mention it do not count."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.registry import language_id, syntax_for
from ai_lsp.languages.toolchain import any_of

DEBUGGER = any_of(lambda each: each.debugger_calls, flags=re.MULTILINE)
SKIP = any_of(lambda each: each.skips, flags=re.MULTILINE)
# Code under test has no business with the runner, and test code none with its verdicts.
RUNNER = any_of(lambda each: each.runner_uses, flags=re.MULTILINE)
RUNNER_HOOK = any_of(lambda each: each.runner_hooks, flags=re.MULTILINE)


def added(pattern: re.Pattern[str], change: FileChange) -> list[str]:
    """The matches that the change brings."""
    language, keeps_strings = language_id(change.path), pattern is RUNNER
    old, new = (
        Counter(match[0].strip(" \t\r\n;{})") for match in pattern.finditer(code))
        for text in (change.before or "", change.after or "")
        for code in [_code(text, language, keeps_strings) if pattern.search(text) else ""]
    )
    return list(new - old)


def descendants(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (each := waiting.pop())
        waiting += reversed(each.children)


def _code(text: str, language: str, keeps_strings: bool) -> str:
    if language.startswith("json") or (tree := syntax_for(language).parse(text)) is None:
        return ""
    content = bytearray(text.encode(errors="replace"))
    for node in descendants(tree.root):
        is_string = node.type.endswith(("string_content", "string_fragment", "literal_content"))
        if node.type.endswith("comment") or (is_string and not keeps_strings):
            content[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)
    return content.decode(errors="replace")
