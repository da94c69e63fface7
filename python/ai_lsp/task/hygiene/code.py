"""Finds what a change adds to code, and tells its inline tests from the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.registry import language_id, syntax_for
from ai_lsp.languages.toolchain import any_of

DEBUGGER = any_of(lambda each: each.debugger_calls, flags=re.MULTILINE)
SKIP = any_of(lambda each: each.skips, flags=re.MULTILINE)
# Code under test has no business with the runner, and test code none with its verdicts.
RUNNER = any_of(lambda each: each.runner_uses, flags=re.MULTILINE)
RUNNER_HOOK = any_of(lambda each: each.runner_hooks, flags=re.MULTILINE)
_INLINE_TESTS = any_of(lambda each: each.inline_tests, flags=re.MULTILINE | re.DOTALL)


def added(pattern: re.Pattern[str], change: FileChange) -> list[str]:
    """The matches that the change brings. Those in comments and most strings do not count."""
    language, keeps_strings = language_id(change.path), pattern is RUNNER

    def matches(text: str | None) -> Counter[str]:
        code = _code(text, language, keeps_strings) if text and pattern.search(text) else ""
        return Counter(match[0].strip(" \t\r\n;{})") for match in pattern.finditer(code))

    return list(matches(change.after) - matches(change.before))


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


def inline_tests(text: str | None) -> str:
    return "\n".join(match[0] for match in _INLINE_TESTS.finditer(text or ""))


def changes_inline_tests(change: FileChange) -> bool:
    """Whether the inline tests differ. A new file has no old code to run them against."""
    return bool(change.before) and inline_tests(change.before) != inline_tests(change.after)


def only_tests(change: FileChange) -> FileChange:
    return replace(change, after=_joined(code=change.before, tests=change.after))


def only_code(change: FileChange) -> FileChange:
    if not changes_inline_tests(change):
        return change
    return replace(change, after=_joined(code=change.after, tests=change.before))


def _joined(code: str | None, tests: str | None) -> str:
    return "\n".join([_INLINE_TESTS.sub("", code or ""), inline_tests(tests)])
