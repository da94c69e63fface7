"""Rust, with the real rust-analyzer and cargo."""

import pytest
import pytest_asyncio

from ai_lsp.checkers import Checkers
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from ai_lsp.languages.rust import diagnostics
from ai_lsp.settings.schema import Settings
from ai_lsp.system.closing import closing
from tests.support.gate import held_at, judge, places
from tests.support.ghost import assert_holds, assert_passes, verdict_on
from tests.support.projects import errors_in, open_checkers, write_files
from tests.support.toolchains import rust_folders, with_path

pytestmark = pytest.mark.asyncio(loop_scope="module")


def package(name, rest=""):
    return f'[package]\nname = "{name}"\nversion = "1.0.0"\nedition = "2021"\n{rest}'


TAX, MAIN = "tax/src/rate.rs", "app/src/main.rs"
FILES = {
    "Cargo.toml": '[workspace]\nmembers = ["app", "tax"]\nresolver = "2"\n',
    "Cargo.lock": 'version = 4\n\n[[package]]\nname = "app"\nversion = "1.0.0"\n'
    'dependencies = [\n "tax",\n]\n\n[[package]]\nname = "tax"\nversion = "1.0.0"\n',
    "app/Cargo.toml": package("app", '[dependencies]\ntax = { path = "../tax" }\n'),
    MAIN: 'fn main() {\n    println!("{}", tax::rate::usual().percent);\n}\n',
    "tax/Cargo.toml": package("tax"),
    "tax/build.rs": 'fn main() {\n    let folder = std::env::var("OUT_DIR").unwrap();\n'
    '    std::fs::write(folder + "/made.rs", "pub const MADE: u8 = 19;").unwrap();\n}\n',
    "tax/src/lib.rs": 'pub mod rate;\ninclude!(concat!(env!("OUT_DIR"), "/made.rs"));\n',
    TAX: "pub struct Rate {\n    pub percent: u8,\n}\n\n"
    "pub fn usual() -> Rate {\n    Rate { percent: crate::MADE }\n}\n",
}
MOVES = FILES[TAX] + "pub fn twice(rate: Rate) {\n    drop(rate);\n    drop(rate);\n}\n"


@pytest.fixture(scope="module", autouse=True)
def toolchain():
    yield from with_path(rust_folders())


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("rust"), FILES)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def checkers(root):
    async with open_checkers(root, checker_timeout=120) as checkers:
        yield checkers
    assert_untouched(root, FILES)


def assert_untouched(root, files):
    found = (path for path in root.rglob("*") if path.is_file())
    assert {path.relative_to(root).as_posix(): path.read_text() for path in found} == files


async def test_the_very_first_step_is_checked(checkers, root):
    edits = {MAIN: ("usual()", "usual(1)")}
    assert held_at(await judge(Gate(checkers), root, edits, Stage.BEFORE_STEP), root) == [
        f"{MAIN}:2"
    ]


@pytest.mark.parametrize(
    ("edits", "held"),
    [
        ({TAX: MOVES}, [f"{TAX}:10"]),
        ({TAX: ("percent", "share")}, [f"{MAIN}:2"]),
        ({TAX: None}, ["tax/src/lib.rs:1"]),
        ({"app/Cargo.toml": package("app")}, [f"{MAIN}:2"]),
        ({"tax/src/loose.rs": "fn f() { let = 1; }\n"}, ["tax/src/loose.rs:1"]),
        ({"scripts/loose.rs": "fn f() { let = 1; }\n"}, ["scripts/loose.rs:1"]),
        ({TAX: FILES[TAX] + "#[cfg(any())]\nfn f() { nothing }\n"}, [f"{TAX}:8"]),
        ({MAIN: ("tax::rate::usual().percent", 'include_str!("a.txt")'), "app/src/a.txt": "a"}, []),
    ],
)
async def test_cargo_decides_a_finished_change(checkers, root, edits, held):
    assert held_at(await judge(Gate(checkers), root, edits), root) == held


async def test_a_step_is_partly_checked_and_a_finished_change_wholly(checkers, root):
    gate, harmless = Gate(checkers), {TAX: ("crate::MADE", "crate::MADE + 1")}
    step = await judge(gate, root, {TAX: MOVES}, Stage.STEP)
    assert not step.verdict.held and "misses moves" in step.verdict.reason
    assert list(step.files.values()) == ["partial"]
    assert list((await judge(gate, root, harmless)).files.values()) == ["checked"]
    left_out = {TAX: FILES[TAX] + '#[cfg(target_os = "aix")]\nfn f() { nothing }\n'}
    assert list((await judge(gate, root, left_out)).files.values()) == ["partial"]


async def test_a_step_leaves_its_callers_as_debts(checkers, root):
    report = await judge(Gate(checkers), root, {TAX: ("usual()", "usual(_: u8)")}, Stage.STEP)
    assert not report.verdict.held and places(report.debts, root) == [f"{MAIN}:2"]
    [contract] = report.probes[0].contracts
    assert "fn usual() -> Rate" in contract.hover
    assert [use.path.name for use in contract.references] == ["main.rs"]


async def test_a_change_on_disk_counts_at_once(tmp_path):
    """Also without a Cargo.lock, which cargo would write."""
    files = {"Cargo.toml": package("a"), "src/lib.rs": "mod b;\nfn f() { b::g(); }\n"}
    root = write_files(tmp_path, files)
    async with open_checkers(root, checker_timeout=120) as checkers:
        for parameters, errors in [("", []), ("_: u8", ["()"])] * 3:
            files["src/b.rs"] = f"pub fn g({parameters}) {{}}\n"
            (root / "src/b.rs").write_text(files["src/b.rs"])
            assert await errors_in(checkers, "src/lib.rs") == errors
    assert_untouched(root, files)


BODY = FILES[TAX] + "\npub fn check(rate: Rate, names: Vec<String>) -> Option<u8> {\n    $0\n}\n"


@pytest.mark.parametrize(
    "said",
    [
        "let share = rate.percent;",
        "let count = names",
        "if rate.percent > 0 {",
        "match names.first() {",
        "let other = Rate {",
        "assert_eq!(",
        "match rate {\n        Rate {\n            ref percent,",
        "let found = names.iter().find(|name| {",
        "let least = rate.percent.min(",
        "let share = rate.percent +",
        "Some(rate.percent)",
    ],
)
async def test_unfinished_ghost_text_passes(checkers, said):
    await assert_passes(checkers, TAX, BODY, said)


@pytest.mark.parametrize(
    ("said", "naming"),
    [
        ("let share = rate.percnt;", "percnt"),
        ("if names.is_emty() {", "is_emty"),
        ("let share = rat.percent;", "rat"),
        ("let other = usual(1);", "argument"),
        ("let other = usual());", "Syntax"),
    ],
)
async def test_wrong_ghost_text_is_held(checkers, said, naming):
    await assert_holds(checkers, TAX, BODY, said, naming)


async def test_ghost_text_says_that_it_is_partly_checked(checkers):
    assert "partly checked" in (await verdict_on(checkers, TAX, BODY, "None")).reason


FAULTS = """use crate::nothing;
pub fn faults(rate: Rate) -> u8 {
    assert_eq!(); rate.share(); absent; usual(1); Rate {}; match true { true => () };
    let unused = 1
}
"""


async def test_each_rule_matches_a_real_diagnostic(checkers, root):
    async with checkers.trial({root / TAX: FILES[TAX] + FAULTS}) as trial:
        findings = await trial.findings(root / TAX)
    assert {it.name for it in findings if it.is_unknown_name} == {"nothing", "share", "absent"}
    findings += (await judge(Gate(checkers), root, {TAX: FILES[TAX] + FAULTS})).verdict.findings
    findings += (await judge(Gate(checkers), root, {TAX: FILES[TAX] + "fn f() {}"})).notes
    rules = (*diagnostics.KINDS, *diagnostics.AWAITS)
    assert [rule for rule in rules if not any(map(rule.match, findings))] == []


async def test_a_file_without_a_package_has_its_syntax_read(tmp_path):
    root = write_files(tmp_path, {"a.rs": "fn main() {}\n"})
    async with open_checkers(root) as checkers:
        gate = Gate(checkers)
        assert held_at(await judge(gate, root, {"a.rs": ("{}", "{ ) }")}), root) == ["a.rs:1"]
        report = await judge(gate, root, {"a.rs": ("{}", "{ main() }")})
    assert report.verdict.status == "PASS" and "only its syntax" in report.verdict.reason


async def test_a_dependency_that_is_not_fetched_holds_nothing(tmp_path):
    manifest = package("a", '[dependencies]\nai-lsp-absent = "1"\n')
    root = write_files(tmp_path, {"Cargo.toml": manifest, "src/lib.rs": "pub fn f() {}\n"})
    async with open_checkers(root, checker_timeout=120) as checkers:
        gate = Gate(checkers)
        report = await judge(gate, root, {"src/lib.rs": "pub use ai_lsp_absent::Thing;\n"})
        assert report.verdict.status == "PASS" and "cargo fetch" in report.verdict.reason
        assert list(report.files.values()) == ["partial"]
        report = await judge(gate, root, {"src/lib.rs": ("{}", "{ f(1) }")})
        assert held_at(report, root) == ["src/lib.rs:1"]


@pytest.mark.parametrize(
    ("option", "says"), [({"trusted": False}, "Trust the"), ({"is_for_task": True}, "sandbox")]
)
async def test_an_untrusted_workspace_or_a_task_runs_nothing(tmp_path, option, says):
    script = 'fn main() { std::fs::write("ran", "").unwrap(); }'
    files = {"Cargo.toml": package("a"), "build.rs": script, "src/lib.rs": ""}
    root = write_files(tmp_path, files)
    async with closing(Checkers(root, Settings(), **option)) as checkers:
        report = await judge(Gate(checkers), root, {"src/lib.rs": "fn f() { nothing }"})
    assert says in report.verdict.reason
    assert list(report.files.values()) == ["syntax"]
    assert_untouched(root, files)
