import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.lexing import Kind, closers, open_at_end, steps


@pytest.mark.parametrize(
    ("language", "text", "closing"),
    [
        ("python", "f(a[{", "}])"),
        ("python", "f(')', \"\\\"", '")'),
        ("python", "f(  # it's )\n", ")"),
        ("python", "f\"{{ {a['b", "']}\""),
        ("python", 'f"{a:#x} {b:\'^9}" + "{', '"'),
        ("python", "'''a\n'", "'''"),
        ("python", "a = 'unclosed\nf(", ")"),
        ("python", "f(\ndef g(", ")"),
        ("typescript", "`a${b(`c${", "}`)}`"),
        ("typescript", "f(/[/(]\\(/, a / b, (c / d", "))"),
        ("typescript", "f(a! / 2, i++ / 2, <T>(", "))"),
        ("typescript", "a = // why\n  /(/; /* (", "*/"),
        ("typescript", "if (a) {\n  f(\n}\n[", "]"),
        ("typescriptreact", "f(<a b={c > 1}>it's :) <br/>{", "}</a>)"),
        ("typescriptreact", 'x = <><a href="', '"/></>'),
        ("typescriptreact", "f(<T,>(a: T) => a < b, useRef<B>(", "))"),
        ("rust", "fn f<'a>(a: &'a str) { g('(', '\\'', r#\"\" ", '"#)}'),
        ("rust", "/* a /* b */", "*/"),
        ("go", "f(`\\`, '\"'", ")"),
        ("java", 'f("""\n")', '""")'),
        ("cpp", 'f(1\'000, R"x()"', ')x")'),
        ("yaml", "a: it's [b", "]"),
        ("markdown", "It's (open", ""),
        ("ruby", "f('(', \"", '")'),
    ],
)
def test_what_is_open(language, text, closing):
    assert closers(open_at_end(text, syntax_for(language).lexicon)) == closing


def test_an_opening_tells_its_kind_and_place():
    stack = open_at_end("😀(  # why", syntax_for("python").lexicon)

    assert [(each.kind, each.offset) for each in stack] == [(Kind.BRACKET, 1), (Kind.COMMENT, 4)]


def test_stray_closers_and_unclosed_strings_are_faults():
    assert [
        step.start for step in steps("f(a))\n'b\n", syntax_for("python").lexicon) if step.fault
    ] == [4, 8]


def test_depth_is_bounded():
    assert len(open_at_end("(" * 19_000, syntax_for("javascript").lexicon)) == 200


@given(
    st.lists(st.text("(){}'\"`/*\\$<>a \n", max_size=12), min_size=2, max_size=5),
    st.sampled_from(["python", "javascript", "rust"]),
)
def test_remembering_earlier_texts_changes_no_answer(pieces, language):
    filler = "a" * 2100 + "\n"
    for text in (filler.join(pieces), filler.join([*pieces[:-2], *pieces[:-3:-1]])):
        afresh = [(), *(step.open for step in steps(text, syntax_for(language).lexicon))][-1]

        assert open_at_end(text, syntax_for(language).lexicon) == afresh
