import pytest

from ai_lsp.domain.verdicts import Status
from tests.support.ghost import assert_holds, verdict_on
from tests.support.projects import open_checkers

GO = "package main\n\nfunc run(a int) int {{\n\t{}\n\treturn a\n}}\n"
RUST = "fn run(a: i32) -> i32 {{\n    {}\n    a\n}}\n"
JAVA = "class App {{\n  int run(int a) {{\n    {}\n    return a;\n  }}\n}}\n"
C = "int run(int a) {{\n  {}\n  return a;\n}}\n"
JSON = '{{\n  "a": 1,\n  {}\n}}\n'


@pytest.fixture
async def checkers(tmp_path):
    async with open_checkers(tmp_path) as checkers:
        checkers.covers = lambda path: False  # As on a machine without their servers.
        yield checkers


@pytest.mark.parametrize(
    ("name", "source", "said"),
    [
        ("a.go", GO.format("$0"), "b := run(a)"),
        ("a.go", GO.format("$0"), "if a > 0 {"),
        ("a.go", GO.format("run($0)"), "a + 1"),
        ("a.go", GO.format("$0"), "run(a,"),
        ("a.go", GO.format("$0") + "\nfunc broken( {\n", "b := 1"),
        ("a.rs", RUST.format("$0"), "let b = run("),
        ("a.rs", RUST.format("$0"), "match a {"),
        ("a.rs", RUST.format("let b = run($0)"), "a"),
        ("a.rs", RUST.format("$0"), "let b: &'static str ="),
        ("A.java", JAVA.format("$0"), "for (int i = 0; i < a; i++) {"),
        ("A.java", JAVA.format("$0"), "try {"),
        ("A.java", JAVA.format("$0"), "int b = a +"),
        ("a.c", C.format("$0"), 'printf("%d",'),
        ("a.c", C.format("$0"), "do {"),
        ("a.c", C.format("$0"), "struct point p = {"),
        ("a.c", "$0\n" + C.format(""), "#ifdef DEBUG"),
        ("a.c", C.format("/* The $0\n  second line. */"), "first line and"),
        ("a.cpp", C.format("$0"), "auto f = [&](int b) {"),
        ("a.json", JSON.format("$0"), '"b": [1]'),
        ("a.json", JSON.format("$0"), '"b": 2,'),
        ("a.json", JSON.format("$0"), '"b": {'),
        ("a.json", JSON.format("$0"), '"b": [1,'),
        ("a.json", JSON.format('"$0"'), "b"),
    ],
)
async def test_sound_or_unfinished_text_is_unchecked(checkers, name, source, said):
    verdict = await verdict_on(checkers, name, source, said)
    assert verdict.status is Status.UNCHECKED, verdict.reason
    assert "Only the syntax was checked" in verdict.reason


@pytest.mark.parametrize(
    ("name", "source", "said"),
    [
        ("a.go", GO.format("run($0)"), "a)"),
        ("a.go", GO.format("$0"), "if a > 0 { a++ }}"),
        ("a.go", GO.format("$0") + "\nfunc broken( {\n", "b := := 1"),
        ("a.rs", RUST.format("$0"), "let b = run(a));"),
        ("A.java", JAVA.format("$0"), "int b = = 1;"),
        ("a.c", C.format("$0"), "Here is the code you asked for."),
        ("a.c", C.format("$0"), "if (a) { a++; }}"),
        ("a.cpp", C.format("run($0);"), "a]"),
        ("a.json", JSON.format("$0"), '"b": 2}'),
        ("a.json", JSON.format("$0"), "b: 2"),
    ],
)
async def test_a_syntax_error_is_held(checkers, name, source, said):
    await assert_holds(checkers, name, source, said, "Syntax error")


@pytest.mark.parametrize("name", ["notes.md", "a.yaml"])
async def test_without_a_grammar_nothing_is_claimed(checkers, name):
    verdict = await verdict_on(checkers, name, "$0", "a: )")
    assert verdict.status is Status.UNCHECKED
    assert "Nothing checks" in verdict.reason
