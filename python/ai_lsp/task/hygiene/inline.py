"""Takes apart a change to a file that holds both code and its unit tests."""

import re
from dataclasses import replace

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.toolchain import any_of

_TESTS = any_of(lambda each: each.inline_tests, flags=re.MULTILINE | re.DOTALL)


def tests_in(text: str | None) -> str:
    return "\n".join(match[0] for match in _TESTS.finditer(text or ""))


def changes_tests(change: FileChange) -> bool:
    """Whether the inline tests differ. A new file has no old code to run them against."""
    return bool(change.before) and tests_in(change.before) != tests_in(change.after)


def only_tests(change: FileChange) -> FileChange:
    return replace(change, after=_joined(code=change.before, tests=change.after))


def only_code(change: FileChange) -> FileChange:
    if not changes_tests(change):
        return change
    return replace(change, after=_joined(code=change.after, tests=change.before))


def _joined(code: str | None, tests: str | None) -> str:
    return "\n".join([_TESTS.sub("", code or ""), tests_in(tests)])
