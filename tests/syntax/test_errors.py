import pytest

from ai_lsp.syntax.errors import syntax_errors


@pytest.mark.parametrize("language", ["c", "cpp", "java", "javascript", "rust"])
def test_an_error_is_placed_by_characters(language):
    start = {"java": "class A { void f() {", "javascript": "function f() {", "rust": "fn f() {"}
    end = "}}" if language == "java" else "}"
    text = start.get(language, "void f() {") + ' g("😀é")); ' + end

    assert syntax_errors(text.replace("))", ")"), language) == []
    assert [text[start:stop] for start, stop in syntax_errors(text, language)] == [")"]


def test_something_missing_has_an_empty_range():
    assert syntax_errors("int a = 1", "c") == [(9, 9)]


def test_a_language_without_a_grammar_has_no_answer():
    assert syntax_errors(")", "plaintext") is None
