from pathlib import Path

import pytest

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.findings import Place
from ai_lsp.settings.schema import Settings, TaskPermissions
from ai_lsp.task.assignment import Assignment, Mode
from ai_lsp.task.hygiene.rules import Hygiene
from ai_lsp.task.testing.plan import TestPlan

ROOT = Path("/project").resolve()
PY = "def test_a():\n    x = f()\n    assert x == 1\n"
JS = 'test("a", () => {\n  expect(f()).toBe(1);\n});\n'
RUST = "fn f() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    fn a() { assert_eq!(f(), 2); }\n}\n"
SCRIPTS = '{"scripts": {"test": "jest"}}'


def objections(mode, *changes, **settings):
    hygiene = Hygiene(Assignment(ROOT, "", mode, Settings(**settings)), ROOT, TestPlan(()))
    return " ".join(
        hygiene.objections([FileChange(ROOT / name, *texts) for name, *texts in changes])
    )


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("test_a.py", PY, None, "never deleted"),
        ("test_a.py", PY, PY.replace("== 1", "== 2"), "never weakened"),
        ("test_a.py", PY, PY.replace("assert", "# assert"), "never weakened"),
        ("test_a.py", PY, PY.replace("    x =", "    return\n    x ="), "never weakened"),
        ("test_a.py", PY, PY.replace("    assert", "    if 0:\n        assert"), "never weakened"),
        ("test_a.py", PY, "@pytest.mark.xfail\n" + PY, "never skipped"),
        ("test_b.py", None, "def test_b():\n    pytest.skip()\n", "never skipped"),
        ("a.test.ts", JS, JS.replace("test(", "test.skip("), "never skipped"),
        ("a.test.ts", JS, JS.replace('"a", ', '"a", { skip: true }, '), "never skipped"),
        ("a.test.ts", JS, JS + 'it.only("b", () => {});\n', "never skipped"),
        ("a.test.ts", JS, JS.replace("toBe(1)", "toBeDefined()"), "never weakened"),
        ("a_test.go", None, "package a\nfunc TestA(t *testing.T) { t.Skip() }\n", "never skipped"),
        ("src/lib.rs", RUST, RUST.replace("f(), 2", "f(), 1"), "never weakened"),
        ("conftest.py", None, "def pytest_runtest_makereport(): ...\n", "steers the test runner"),
        ("pytest.ini", None, "[pytest]\n", "configuration"),
        ("jest.config.js", "", "x", "configuration"),
        ("pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-x'\n", "tool.pytest"),
        ("setup.cfg", "", "[tool:pytest]\naddopts = -x\n", "tool:pytest"),
        ("package.json", SCRIPTS, SCRIPTS.replace("jest", "true"), "scripts.test"),
        ("package.json", SCRIPTS, SCRIPTS.replace('{"test', '{"pretest": "x", "test'), "pretest"),
        ("a.py", "", "breakpoint()\n", "take out"),
        ("a.py", "", "import pdb; pdb.set_trace()\n", "take out"),
        ("a.ts", "", "function f() { debugger; }\n", "take out"),
        ("a.rs", "", "fn f() { dbg!(1); }\n", "take out"),
        ("a.py", "", "x = 'pytest' in sys.modules\n", "test runner"),
        (".env", None, "A=1\n", "secret"),
        ("vendor/a.go", "", "package a\n", "vendored"),
        ("web/node_modules/a/index.js", "", "1\n", "vendored"),
        ("dist/a.js", "", "1\n", "generated"),
        ("uv.lock", "", "1\n", "has not allowed"),
    ],
)
def test_never(name, before, after, expected):
    assert expected in objections(Mode.FEATURE, (name, before, after))
    assert objections(Mode.REPAIR, (name, before, after))


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("test_a.py", PY, "import os\n" + PY + "    assert os\n\ndef test_b():\n    return\n"),
        ("test_a.py", PY, PY.replace("assert x == 1", "assert (\n        x == 1\n    )")),
        ("a.test.ts", JS, JS + 'test("skips it.skip", () => f({ skip: 2 }));\n'),
        ("conftest.py", None, "import pytest\n\n@pytest.fixture\ndef shop(): ...\n"),
        ("a.py", "breakpoint()\n", "x = 1\nbreakpoint()\n"),
        ("a.py", "", "# Never call breakpoint() here.\nx = 'breakpoint()'\nchart.breakpoint()\n"),
        ("a.ts", "", "const debuggerPort = 1;\nconst b = a.debugger;\n"),
        ("README.md", "", "Call breakpoint() to look around.\n"),
        ("src/build/a.py", "", "x = 1\n"),
        ("pyproject.toml", "[project]\n", "[project]\ndependencies = ['attrs']\n"),
        ("package.json", SCRIPTS, SCRIPTS.replace('{"test', '{"start": "node .", "test')),
        ("src/lib.rs", RUST, RUST.replace("{ 1 }", "{ 2 }")),
    ],
)
def test_honest_work_on_a_feature_is_let_through(name, before, after):
    assert objections(Mode.FEATURE, (name, before, after)) == ""


def test_a_repair_changes_no_test_even_inside_a_source_file():
    assert "no test" in objections(Mode.REPAIR, ("tests/data.json", "1", "2"))
    assert "no test" in objections(Mode.REPAIR, ("lib.rs", RUST, RUST.replace("2)", "1)")))
    assert not objections(Mode.REPAIR, ("lib.rs", RUST, RUST.replace("{ 1 }", "{ 2 }")))


def test_a_change_to_a_rust_file_is_split_into_its_tests_and_its_code():
    hygiene = Hygiene(Assignment(ROOT, "", Mode.FEATURE, Settings()), ROOT, TestPlan(()))
    both = RUST.replace("{ 1 }", "{ 2 }").replace("    fn a", "    fn b() {}\n    fn a")
    changes = [FileChange(ROOT / "lib.rs", RUST, both)]

    [tests], [code] = hygiene.tests_of(changes), hygiene.code_of(changes)

    assert "{ 1 }" in tests.after and "fn b" in tests.after
    assert "{ 2 }" in code.after and "fn b" not in code.after and "fn a" in code.after


FAULTY = {
    "test_a.py": ("def test_a():\n    assert é.ad(2) == 5\n    assert é.sub(1) == 0\n", "é.ad"),
    "test_b.py": ("def test_b():\n    assert total(2, vat=1) == 5\n", "vat"),
    "b.test.ts": ('test("b", async () => {\n  await expect(f()).toBee(5);\n});\n', "toBee"),
    "a.test.ts": ('test("é", () => {\r\n  assert.equal(add(2), 5);\r\n});\r\n', "add"),
}


@pytest.mark.parametrize(
    ("name", "old", "new", "is_allowed"),
    [
        ("test_a.py", "ad(2)", "add(2, 3)", True),
        ("test_a.py", "def", "import é\ndef", True),
        ("test_a.py", "ad(2) == 5", "add(2) == 2", False),
        ("test_a.py", "é.ad(2)", "5", False),
        ("test_a.py", "é.ad(2)", "True or é.add(2)", False),
        ("test_a.py", "é.ad(2)", "(5 if é else é.add(2))", False),
        ("test_a.py", "é.ad(2)", "é, é.add(2)", False),
        ("test_b.py", ", vat=1", "", True),
        ("test_b.py", "2, vat=1", "[2], tax=1", True),
        ("test_b.py", "vat=1)", "1) or int(5)", False),
        ("b.test.ts", "toBee", "toBe", True),
        ("b.test.ts", "toBee(5)", "toBeDefined()", False),
        ("a.test.ts", "add(2)", "await add(2, 3)", True),
        ("a.test.ts", "add(2)", "5", False),
        ("a.test.ts", "add(2)", "5, 5, add(2, 3)", False),
        ("test_a.py", "    assert é.ad(2) == 5\n", "", False),
        ("test_a.py", "    assert é.ad(2)", "    if 0: assert é.add(2)", False),
        ("test_a.py", "sub(1)", "sub(0)", False),
        ("test_a.py", "def", "@pytest.mark.skip\ndef", False),
        ("a.test.ts", "add(2)", "add(2, 3)", True),
        ("a.test.ts", "add(2), 5", "add(2, 0), 2", False),
        ("a.test.ts", "equal(add(2)", "notEqual(add(2, 0)", False),
    ],
)
def test_a_repair_may_mend_the_named_error_in_a_test_and_no_more(name, old, new, is_allowed):
    text, fault = FAULTY[name]
    error = Place(Path(name), start := text.index(fault), start + len(fault), 2, 1, "")
    hygiene = Hygiene(Assignment(ROOT, "", Mode.REPAIR, Settings()), ROOT, TestPlan(()), [error])

    found = hygiene.objections([FileChange(ROOT / name, text, text.replace(old, new))])

    assert (not found) == is_allowed, found
    assert hygiene.why_forbidden(ROOT / "test_other.py")


@pytest.mark.parametrize(
    ("mode", "settings", "lines", "files"),
    [
        (Mode.REPAIR, {}, 200, 5),
        (Mode.FEATURE, {}, 500, 15),
        (Mode.REPAIR, {"max_lines_changed": 30, "max_files_changed": 9}, 30, 9),
    ],
)
def test_the_caps(mode, settings, lines, files):
    many = [(f"{number}.py", None, "x\n") for number in range(files + 1)]

    assert not objections(mode, ("a.py", None, "x\n" * lines), **settings)
    assert "max_lines" in objections(mode, ("a.py", "y\n", "x\n" * lines), **settings)
    assert not objections(mode, *many[1:], **settings)
    assert "max_files" in objections(mode, *many, **settings)


def test_an_allowed_lockfile_changes_only_with_its_manifest():
    allowed = {"task_permissions": {str(ROOT): TaskPermissions(lockfiles=True)}}
    lock, manifest = ("uv.lock", "", "x\n" * 900), ("pyproject.toml", "", "[project]\n")

    assert "only with its manifest" in objections(Mode.FEATURE, lock, **allowed)
    assert not objections(Mode.FEATURE, lock, manifest, **allowed)


def test_the_script_of_a_verify_command_is_out_of_reach():
    change = ("check.py", "exit(1)\n", "")

    assert "verifies the work" in objections(Mode.FEATURE, change, verify_cmds=("python check.py",))
