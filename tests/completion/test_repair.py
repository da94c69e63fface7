import pytest

from ai_lsp.completion.repair import UnknownName
from ai_lsp.completion.review import review
from ai_lsp.languages.installation import install_checkers
from tests.support.cursors import context_at
from tests.support.projects import open_checkers, python_project, typescript_project
from tests.support.scripted_model import typist

SHOUT = "def shout(text: str) -> str:\n    return text.$0\n"


@pytest.mark.parametrize(
    ("written", "names", "match"),
    [
        ("a.startsWith", ["startswith", "endswith"], "startswith"),
        ("a.to_upper_case", ["toUpperCase"], "toUpperCase"),
        ("a.lenght", ["length"], "length"),
        ("a.item", ["items"], "items"),
        ("self.total", ["_total"], "_total"),
        ("a.total", ["_total"], None),
        ("a.get_price", ["set_price"], None),
        ("a.min_size", ["max_size"], None),
        ("a.strip", ["lstrip"], None),
        ("a.is_valid", ["is_invalid"], None),
        ("a.utf8", ["utf"], None),
        ("a.line12", ["line21"], None),
        ("a.pop", ["pops"], None),
        ("a.value", ["values", "valued"], None),
        ("user", ["User"], None),
    ],
)
def test_only_a_slip_has_a_clear_match(written, names, match):
    receiver, dot, word = written.rpartition(".")
    assert UnknownName(word, "", len(word), receiver + dot).clear_match(names) == match


async def test_a_slip_is_mended_and_checked_again(tmp_path):
    replies = ["Upper().stirp()", "isdgit(1)", "make_loud()", "uper()"]
    async with typist(python_project(tmp_path), replies) as user:
        assert await user.sees(SHOUT) == ["upper().strip()"]
        assert "`stirp` was mended to `strip`" in user.answer[0].judged.verdict.reason
        for lines, invented in enumerate(("isdgit", "make_loud"), start=1):
            assert await user.sees("\n" * lines + SHOUT) == []
            assert invented in user.answer.verdict.reason
    async with open_checkers(tmp_path) as checkers:
        context = context_at(SHOUT, "python", tmp_path / "a.py")
        assert (await review(context, "uper()", checkers)).verdict.held


async def test_what_the_user_typed_is_never_mended(tmp_path):
    async with typist(python_project(tmp_path), ["er()"]) as user:
        assert await user.sees(SHOUT.replace("$0", "up$0")) == ["per()"]
        assert await user.sees(SHOUT.replace("$0", "Upp$0")) == []


async def test_typescript_is_mended_and_gets_its_import(tmp_path):
    await install_checkers()
    root = typescript_project(tmp_path, {"lib/money.ts": "export function cents(n: number) {}\n"})
    async with typist(root, ["toUppercase();", "cents(1);"], indexed=True) as user:
        assert await user.sees('export const a = "a".$0\n', name="a.ts") == ["toUpperCase();"]
        assert await user.sees("export const a = $0\n", name="a.ts") == ["cents(1);"]
        assert "./lib/money" in user.answer[0].missing_import.statement


async def test_a_name_is_mended_where_the_adapter_knows_only_its_place(tmp_path):
    await install_checkers()
    source = "export const box: { width: number } = $0\n"
    async with typist(typescript_project(tmp_path), ["{ widht: 1 };"]) as user:
        assert await user.sees(source, name="a.ts") == ["{ width: 1 };"]


async def test_an_import_is_added_only_if_it_is_unambiguous_and_makes_the_code_pass(tmp_path):
    files = {
        "money.py": "def cents(amount: float) -> int: ...\ndef load() -> int: ...\n",
        "stock.py": "from gone import vanished\ndef load() -> int: ...\n",
    }
    imports = {
        "cents(1.5)": "from money import cents",
        "math.floor(1.5)": "import math",
        "cents()": None,
        "math.flooring_of(1.5)": None,
        "load()": None,
        "vanished()": None,
        "code.upper()": None,
    }
    async with typist(python_project(tmp_path, files), list(imports), indexed=True) as user:
        for number, (text, statement) in enumerate(imports.items()):
            assert await user.sees(f"x{number} = $0\n") == ([text] if statement else [])
            assert not statement or user.answer[0].missing_import.statement == statement


async def test_a_caller_that_cannot_add_an_import_gets_the_hold(tmp_path):
    async with typist(python_project(tmp_path), ["math.pi"]) as user:
        context = context_at("x = $0\n", "python", tmp_path / "a.py")
        assert (await user.pipeline.suggest(context)).verdict.held
