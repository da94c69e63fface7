"""What a change may not add to code. Strings and comments that mention it do not count."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from ai_lsp.domain.edits import FileChange
from ai_lsp.languages.registry import language_id, syntax_for

DEBUGGER = re.compile(
    r"(?<![\w.])(?<!def )breakpoint\(|\b(i?pdb|pudb|debugpy)\.(set_trace|post_mortem|breakpoint)\b"
    r"|^\s*(import|from) (i?pdb|pudb)\b|(^|[;{)])\s*debugger\s*(;|}|$)"
    r"|\bdbg!|\bruntime\.Breakpoint\(",
    re.MULTILINE,
)
SKIP = re.compile(
    r"\b(mark|pytest|unittest)\.(skip\w*|xfail|importorskip|expectedFailure|exit)\b"
    r"|@(skip\w*|xfail|expectedFailure)\b|\b[sS]kipTest\b|\b__test__\s*=|\b__unittest_skip__"
    r"|\b(it|test|describe|suite|context|t|this|ctx)(\.\w+)*\.(skip\w*|todo|only|fail(s|ing)|runIf)\b"
    r"|(?<![\w.])(xit|xtest|xdescribe|fdescribe)\(|[{,]\s*(skip|todo|only)\s*:[^{}]*},\s*(async|\(|fun|t\b)"
    r"|\b[tb]\.Skip(f|Now)?\(|#\[ignore\b"
)
# Code under test has no business with the runner, and test code none with its verdicts.
RUNNER = re.compile(
    r"^\s*(import|from) _?pytest\b|\b_pytest\b|\bimport\.meta\.vitest\b"
    r"|PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST"
    r"""|["']_?pytest[\w.]*["'](\s+(not )?in sys\.|[\])])""",
    re.MULTILINE,
)
RUNNER_HOOK = re.compile(
    r"\bdef pytest_(?!addoption|generate_tests)\w+|\bcollect_ignore\w*|\b_pytest\b"
    r"|\bpytest_plugins\b|\bdef load_tests\b|\bfunc TestMain\b"
)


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
