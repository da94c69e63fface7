import pytest

from ai_lsp.languages.registry import syntax_for


@pytest.mark.parametrize("language", ["c", "cpp", "java", "javascript", "rust"])
def test_an_error_is_placed_by_characters(language):
    start = {"java": "class A { void f() {", "javascript": "function f() {", "rust": "fn f() {"}
    end = "}}" if language == "java" else "}"
    text = start.get(language, "void f() {") + ' g("😀é")); ' + end

    assert syntax_for(language).errors(text.replace("))", ")")) == []
    assert [text[start:stop] for start, stop in syntax_for(language).errors(text)] == [")"]


def test_something_missing_has_an_empty_range():
    assert syntax_for("c").errors("int a = 1") == [(9, 9)]


def test_a_language_without_a_grammar_has_no_answer():
    assert syntax_for("plaintext").parse(")") is None


def test_bytes_and_offsets_convert_in_any_order():
    text = 'é = "😀\ud800"; b = 1'
    tree = syntax_for("python").parse(text)
    for offset in (*range(len(text)), *reversed(range(len(text)))):
        byte = len(text[:offset].encode(errors="replace"))
        assert (tree.byte(offset), tree.offset(byte)) == (byte, offset)
    assert tree.span(tree.node_at(text.index("b"))) == (text.index("b"), text.index("b") + 1)
