import pytest

from ai_lsp.completion.fitting import has_enough, shortened
from ai_lsp.completion.fitting.stages import LONGEST_SUGGESTION
from ai_lsp.domain.completion import Silence, Suggestion
from tests.support.cursors import context_at
from tests.support.fitting import extent_at, fitted


@pytest.mark.parametrize(
    ("language", "file", "needed", "spare"),
    [
        ("python", "x = $0\n", "1\n", "y = 2\n"),
        ("python", "x = f($0)\n", "1)\n", "y = 2\n"),
        ("python", "x = $0\n", "f(\n    1,\n)\ny ", "= 2\n"),
        ("python", "if $0\n", "a:\n    b()\nelse:\n    c()\nd ", "= 2\n"),
        ("python", "def f():\n    $0\n", "a = 1\n\n    return a\n\n\ndef ", "g():\n"),
        ("python", "def f():\n    $0\n    return a\n", "a = 1\n    return a\n", "\n\nf()\n"),
        ("python", "def f():\n    $0\n", "a = 1\n    a = 1\n    a = 1\n", "    a = 1\n"),
        ("python", "x = $0\n", "<think>\nHm.\n</think>\n1\n", "y = 2\n"),
        ("python", "import a\nb = 1\nc = $0\n", "import a\nb = 1\nc = 2\n", "d = 3\n"),
        ("python", "x = $0\n", "Here is the code:\n```python\nx = 1\n```\n", "It is one.\n"),
        ("typescript", "const a = $0\n", "b\n  .c()\n  .d();\nconst ", "e = 1;\n"),
        ("typescript", "function f() {\n  $0\n}\n", "if (a) {\n    b();\n  }\n}\n", "\nf();\n"),
        ("typescript", "f($0);\n", "() => {\n  a();\n});\nconst ", "b = 1;\n"),
        ("python", "A = {$0}\n", "\n    1: 2,\n}\nB ", "= 1\n"),
    ],
)
def test_the_model_is_stopped_once_the_rest_would_be_cut(language, file, needed, spare):
    context = context_at(file, language)
    extent, reply = extent_at(context), needed + spare

    streamed = (reply[:end] for end in range(len(reply)))

    assert next(text for text in streamed if has_enough(context, text, extent)) == needed
    assert fitted(context, needed) == fitted(context, reply)


def test_a_line_that_met_the_token_limit_is_dropped():
    context = context_at("def f():\n    $0\n")

    assert fitted(context, "a = 1\n    b = a", cut_short=True) == Suggestion("a = 1")
    assert isinstance(fitted(context, "a = 1", cut_short=True), Silence)


def test_a_reply_too_long_to_draw_ends_with_a_whole_line():
    reply = "\n    ".join(f"name_{n:x} = {'ab'[n % 2]}" for n in range(2000))

    text = fitted(context_at("def f():\n    $0\n"), reply).text

    assert LONGEST_SUGGESTION - 100 < len(text) <= LONGEST_SUGGESTION
    assert reply.startswith(f"{text}\n")


@pytest.mark.parametrize(
    ("reply", "shown"),
    [("return n;\n    }", "return n;"), ("if (n) {\n            g();\n        }", None)],
)
def test_closers_are_balanced_far_from_both_ends_of_a_class(reply, shown):
    methods = "".join(f"    int f{n}() {{\n        return 0;\n    }}\n" for n in range(3000))
    file = f"class A {{\n{methods}    int g(int n) {{\n        $0\n    }}\n{methods}}}\n"

    assert fitted(context_at(file, "java"), reply) == Suggestion(shown or reply)


@pytest.mark.parametrize(
    ("language", "file", "text", "shown"),
    [
        ("python", "$0\n", "a = 1\nb = 2\nc = BAD", "a = 1\nb = 2"),
        ("python", "$0\n", "a = 1\n# Why.\nif a:\n    BAD", "a = 1"),
        ("python", "$0\n", "a = 1\nb = f(\n    2,\n    BAD,\n)", "a = 1"),
        ("python", "$0\n", "a = 1\n@cache\ndef f(b=BAD): ...", "a = 1"),
        ("python", "$0\n", "a = 1\ntry:\n    b()\nexcept BAD:\n    pass", "a = 1"),
        ("python", "$0\n", "if a:\n    b()\n    BAD", "if a:\n    b()"),
        ("python", "$0\n", "if a:\n    BAD", None),
        ("python", "$0\n", "BAD\nb = 2", None),
        ("python", "a = 1$0\n", " \nBAD", None),
        ("c", "$0\n", "int a;\nint f()\n{\n  BAD;\n}", "int a;"),
        ("typescript", "$0\n", "a();\nif (b) {\n  c();\n  BAD;\n}", "a();"),
        ("typescript", "$0\n", "a();\nconst b =\n  BAD;", "a();"),
        ("typescript", "$0\n", "a();\nif (b)\n  BAD;", "a();"),
        ("typescript", "f(() => {$0});\n", "\n  a();\n  BAD;\n", "\n  a();\n"),
        ("typescript", "f($0);\n", "() => {\n  a();\n  BAD;\n}", "() => {\n  a();\n}"),
        ("typescript", "f($0);\n", "() => {\n  BAD;\n}", None),
    ],
)
def test_a_block_is_shortened_to_whole_statements(language, file, text, shown):
    context = context_at(file, language)

    lines = shortened(context, Suggestion(text), context.offset + text.index("BAD"))

    assert lines == (Suggestion(shown) if shown else None)
