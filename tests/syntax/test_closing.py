import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.closing import close


def closed(source, language):
    return close(source.replace("$0", ""), source.index("$0"), syntax_for(language))


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("python", "f([1,$0\nx = 1", "f([1,])\nx = 1"),
        ("python", "f([1$0)", "f([1])"),
        ("python", 'f("a$0)', 'f("a")'),
        ("python", "f(  # Why.$0\n", "f(  # Why.\n)\n"),
        ("python", "f(a +$0", "f(a + __)"),
        ("python", "if f(a$0)\nb", "if f(a):\n pass\nb"),
        ("python", "def f($0\n    return 1", "def f(\n    return 1"),
        ("python", "@cache$0\nx = 1", "@cache\ndef _(): pass\nx = 1"),
        ("typescript", "{\n  if (a) {$0\n}", "{\n  if (a) {}\n}"),
        ("typescript", "{\n  f(() => {$0)\n}", "{\n  f(() => {})\n}"),
        ("typescript", "{\n  const a =$0\n}", "{\n  const a = __\n}"),
        ("typescript", "f(`a ${b$0", "f(`a ${b}`)"),
        ("typescriptreact", "(\n  <a><b c={1}$0\n)", "(\n  <a><b c={1}/></a>\n)"),
    ],
)
def test_what_is_appended(language, source, expected):
    assert closed(source, language).text == expected


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "f($0\n    1,\n)"),
        ("python", "f($0\n1)"),
        ("python", "if a:$0\n    b"),
        ("python", "if a: b$0"),
        ("python", '"""Sums.$0\n\nIt\'s exact.\n"""\n'),
        ("python", "@cache$0\ndef f(): ..."),
        ("python", "f(a))$0"),
        ("python", "x = 1 +$0"),
        ("typescript", "(() => {$0\nrun();\n})();"),
        ("typescript", "if (a) {\n  b;$0\n}\nfunction broken( {"),
    ],
)
def test_nothing_is_appended_that_follows_anyway_or_would_hide_a_mistake(language, source):
    assert closed(source, language).seam is None


def test_a_program_cut_after_any_line_parses():
    program = '''\
@decorated(
    flag=True,
)
class Till:
    """Counts.

    Exactly.
    """

    def add(self, prices: list[int],
            tax=0):
        if (prices and
                tax):
            self.lines = {
                "a": [
                    (1, 2),
                ],
            }
        match tax:
            case 0:
                return 1 + \\
                    2
'''
    for stop in (at for at, character in enumerate(program) if character == "\n"):
        ast.parse(close(program[:stop], stop, syntax_for("python")).text)


@given(
    st.text("([{}])'\"`<>/#:\\\n a=", max_size=40),
    st.text("([{}])'\"`<>/#:\\\n a=", max_size=20),
    st.sampled_from(["python", "typescriptreact", "go", "json", "plaintext"]),
)
def test_any_text_keeps_all_its_characters_and_its_beginning(before, after, language):
    text = before + after
    result = close(text, len(before), syntax_for(language))
    seam = len(text) if result.seam is None else result.seam
    assert seam >= len(before)
    assert result.text[:seam] == text[:seam]
    remaining = iter(result.text)
    assert all(character in remaining for character in text)
