"""Go, with the real gopls."""

import pytest
import pytest_asyncio

from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from ai_lsp.languages.go import diagnostics
from tests.support.command import ai_lsp
from tests.support.gate import commit_all, held_at, judge, places
from tests.support.ghost import assert_holds, assert_passes
from tests.support.projects import open_checkers, write_files
from tests.support.toolchains import go_folders, with_path

pytestmark = pytest.mark.asyncio(loop_scope="module")

FILES = {
    "go.mod": "module shop\n\ngo 1.21\n\nrequire example.invalid/yaml/v3 v3.0.0\n",
    "main.go": 'package main\n\nimport "shop/cart"\n\nfunc main() { _ = cart.Tax().Percent }\n',
    "cart/cart.go": 'package cart\n\nimport "shop/tax"\n\nvar Tax = tax.Usual\n',
    "tax/tax.go": "package tax\n\ntype Rate struct{ Percent int }\n\n"
    "func Usual() Rate { return Rate{19} }\n",
    "tax/doc.go": "package tax\n",
    "tax/rates.txt": "19",
    "tax/tax_windows.go": "package tax\n\nvar drive = 1\n",
    "tax/slow.go": "//go:build slow\n\npackage tax\n\nvar slow = 1\n",
    "tax/testdata/broken.go": "package broken\n\nvar _ = nothing\n",
}


@pytest.fixture(scope="module", autouse=True)
def toolchain():
    yield from with_path(go_folders())


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("go"), FILES)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def checkers(root):
    async with open_checkers(root, checker_timeout=120) as checkers:
        yield checkers
    files = {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}
    assert files == set(FILES)


@pytest.mark.parametrize(
    ("edits", "held"),
    [
        ({"tax/tax.go": ("Percent", "Share")}, ["main.go:5"]),  # Through a package in between.
        ({"tax/tax.go": ("19", "7")}, []),
        ({"tax/tax.go": None}, ["cart/cart.go:5"]),
        ({"tax/doc.go": None}, []),
        ({"tax/doc.go": 'package tax\n\nimport "errors"\n'}, ["tax/doc.go:3"]),
        ({"tax/doc.go": 'package tax\n\nimport _ "shop/cart"\n'}, ["tax/doc.go:3"]),
        ({"tax/doc.go": 'package tax\n\nimport _ "example.invalid/made/up"\n'}, ["tax/doc.go:3"]),
        ({"tax/tax_windows.go": ("1", "nothing")}, ["tax/tax_windows.go:3"]),
        ({"tax/slow.go": ("1", "1)")}, ["tax/slow.go:5"]),
        ({"tax/doc.go": "//go:build ignore\n\npackage tax\n"}, ["tax/doc.go:1"]),
        ({"tax/tax_test.go": "package tax\n\nvar _ = Usual(1)\n"}, ["tax/tax_test.go:3"]),
        (
            {"a/a.go": "package a\nvar A int", "b/b.go": 'package b\nimport "shop/a"\nvar _ = a.A'},
            [],
        ),
    ],
)
async def test_a_finished_change(checkers, root, edits, held):
    found = held_at(await judge(Gate(checkers), root, edits), root)
    assert set(held) <= set(found) and bool(found) == bool(held)


async def test_a_step_may_leave_unused_names_and_broken_callers(checkers, root):
    edit = ("func Usual() Rate { ", "func Usual(int) Rate { share := 1; ")
    report = await judge(Gate(checkers), root, {"tax/tax.go": edit}, Stage.STEP)
    assert not report.verdict.held
    assert places(report.debts, root) == ["main.go:5", "tax/tax.go:5"]
    [contract] = report.probes[0].contracts
    assert "func Usual() Rate" in contract.hover
    assert [use.path.name for use in contract.references] == ["cart.go"]


@pytest.mark.parametrize(
    ("edits", "says"),
    [
        ({"tax/slow.go": ("1", "2")}, "out of the build"),
        (
            {"tax/doc.go": 'package tax\nimport "example.invalid/yaml/v3"\nvar _ = yaml.Load'},
            "go mod download",
        ),
    ],
)
async def test_a_pass_says_what_gopls_could_not_see(checkers, root, edits, says):
    report = await judge(Gate(checkers), root, edits)
    assert report.verdict.status == "PASS" and says in report.verdict.reason, report.verdict
    assert list(report.files.values()) == ["partial"]


async def test_a_change_to_go_mod_is_judged_by_what_it_breaks(checkers, root):
    gate = Gate(checkers)
    renamed = {"go.mod": ("module shop", "module store"), "main.go": ("shop/", "store/")}
    assert "cart/cart.go:3" in held_at(await judge(gate, root, renamed), root)
    report = await judge(gate, root, {"go.mod": ("require", "requires")})
    assert report.verdict.held and "go.mod:5" in report.verdict.reason
    embeds = 'package tax\nimport _ "embed"\n//go:embed rates.txt\nvar rates string\n'
    edits = {"go.mod": ("1.21", "1.22"), "tax/doc.go": embeds}
    assert held_at(await judge(gate, root, edits), root) == []


BODY = 'package tax\n\nimport "errors"\n\nfunc check(rate Rate) (int, error) {\n\t$0\n}\n'


@pytest.mark.parametrize(
    "said",
    [
        "share := rate.Percent",
        "if rate.Percent < 0 {",
        "for i := range make([]int, 2) {",
        'return 0, errors.New("no")',
        "err := errors.Join(",
        "same := errors.Is(nil,",
        "other := Rate{",
        "share := rate.Percent +",
        "defer func() {",
        "switch {",
    ],
)
async def test_unfinished_ghost_text_passes(checkers, said):
    await assert_passes(checkers, "tax/doc.go", BODY, said)


@pytest.mark.parametrize(
    ("said", "naming"),
    [
        ("share := rate.Percnt", "Percnt"),
        ("if rat.Percent < 0 {", "rat"),
        ("err := errors.Joyn(", "Joyn"),
        ("other := Rate{\n\t\tPercnt: 1,", "Percnt"),
        ('return "none", nil', "none"),
        ("return 0, nil)", "Syntax"),
    ],
)
async def test_wrong_ghost_text_is_held(checkers, said, naming):
    await assert_holds(checkers, "tax/doc.go", BODY, said, naming)


FAULTS = """package tax
import ("errors"; _ "shop/gone"; _ "embed")
//go:embed gone.txt
var text string
func faults(rate Rate) int {
	errors.Knew(); nothing(); rate.Share(); faults(); unused := Rate{Share: 1}; text = rate
}
"""


async def test_each_rule_matches_a_real_diagnostic(checkers, root):
    findings = []
    for text in (FAULTS, "package tax\n)"):
        async with checkers.trial(
            {root / "tax/doc.go": text, root / "cart/cart.go": None}
        ) as trial:
            findings += await trial.findings(root / "tax/doc.go")
            findings += await trial.findings(root / "main.go")
    rules = (*diagnostics.KINDS, *diagnostics.AWAITS)
    assert [rule for rule in rules if not any(map(rule.match, findings))] == []
    unknown = {finding.name for finding in findings if finding.is_unknown_name}
    assert unknown == {"shop/gone", "shop/cart", "Knew", "nothing", "Share"}


async def test_a_cold_start_from_the_command_line(tmp_path):
    root = commit_all(write_files(tmp_path, FILES))
    write_files(root, {"tax/tax.go": FILES["tax/tax.go"].replace("Usual", "Normal")})
    result = ai_lsp("verify", cwd=root)
    assert result.returncode == 1 and "cart/cart.go:5" in result.stdout
    assert "ok    Checking Go: gopls found a planted error" in ai_lsp("doctor", cwd=root).stdout


async def test_another_module_that_is_vendored_or_in_the_workspace(tmp_path):
    uses = 'package app\n\nimport "example.invalid/tax"\n\nvar _ = tax.Rate\n'
    manifest = "module {}\n\ngo 1.21\n\nrequire example.invalid/tax v1.0.0\n"
    files = {
        "work/go.work": "go 1.21\n\nuse ./app\nuse ./tax\n",
        "work/app/go.mod": "module app\n\ngo 1.21\n",
        "work/app/app.go": uses,
        "work/tax/go.mod": "module example.invalid/tax\n\ngo 1.21\n",
        "work/tax/tax.go": "package tax\n\nconst Rate = 1\n",
        "own/go.mod": manifest.format("own"),
        "own/app.go": uses,
        "own/vendor/modules.txt": "# example.invalid/tax v1.0.0\n## explicit\n"
        "example.invalid/tax\n",
        "own/vendor/example.invalid/tax/tax.go": "package tax\n\nconst Rate = 1\n",
    }
    root = write_files(tmp_path, files)
    async with open_checkers(root, checker_timeout=120) as checkers:
        for edits, held in [
            ({"work/tax/tax.go": ("Rate", "Share")}, ["work/app/app.go:5"]),
            ({"own/app.go": ("Rate", "Share")}, ["own/app.go:5"]),
            ({"own/go.mod": ("1.21", "1.22"), "own/app.go": ("_", "rate")}, []),
        ]:
            assert held_at(await judge(Gate(checkers), root, edits), root) == held, edits
