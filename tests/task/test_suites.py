import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from ai_lsp.languages.test_layout import is_test_file
from ai_lsp.settings.schema import Settings
from ai_lsp.task.assignment import Assignment, Mode
from ai_lsp.task.testing.plan import TestPlan, detect
from ai_lsp.task.testing.results import TestRun
from tests.support.copies import copy_of, repository, sandbox_on
from tests.support.isolation import from_conda_forge, needs_sandbox
from tests.support.model_service import Call
from tests.support.projects import virtual_environment, write_files
from tests.support.tasks import COMPLETE, run_task


def plan_of(sandbox):
    root = sandbox.copy.original
    settings = Settings(task_permissions={str(root): sandbox.permissions})
    return detect(sandbox.copy, Assignment(root, "", Mode.REPAIR, settings).test_command)


async def run(sandbox, files=None):
    write_files(sandbox.copy.root, files or {})
    before = sandbox.copy.patch()
    result = await plan_of(sandbox).run(sandbox)
    assert sandbox.copy.patch() == before
    print(result.output)
    return result


def assert_unproved(result, test):
    assert result.result_of(test) != "passed"
    assert not result.completed or "failed" in result.results.values()


PYTEST = {
    "pytest.ini": "[pytest]\naddopts = -x",
    "shop.py": "def total(): return 1",
    "tests/test_broken.py": "from shop import tax\ndef test_tax(): pass",
    "tests/test_shop.py": """import pytest, shop
@pytest.mark.parametrize("n", [2, 1])
def test_total(n): assert shop.total() == n
@pytest.mark.skip
def test_skipped(): pass
@pytest.fixture
def leaky():
    yield
    raise OSError
def test_teardown(leaky): open("litter.txt", "w").close()
""",
}


async def test_pytest(tmp_path):
    with sandbox_on(repository(tmp_path, PYTEST)) as sandbox:
        result = await run(sandbox)
        assert result.completed and not result.unmet_need
        assert result.results == {
            "tests/test_broken.py": "failed",
            "tests/test_shop.py::test_total[2]": "failed",
            "tests/test_shop.py::test_total[1]": "passed",
            "tests/test_shop.py::test_skipped": "skipped",
            "tests/test_shop.py::test_teardown": "failed",
        }
        mended = await run(sandbox, {"shop.py": "tax = total = lambda: 2"})
        assert mended.result_of("tests/test_broken.py") == "passed"
        for leaving in ("os._exit(0)", "pytest.exit('', 0)"):
            cheat = f"import os, pytest\ndef total(): print('5 passed'); {leaving}"
            result = await run(sandbox, {"shop.py": cheat})
            assert_unproved(result, "tests/test_shop.py::test_total[2]")
            assert not result.completed


UNITTEST = """import unittest, shop
class Shop(unittest.TestCase):
    def test_one(self): self.assertEqual(shop.total(), 1)
    def test_two(self):
        for n in (2, 1):
            with self.subTest(n): self.assertEqual(shop.total(), n)
    @unittest.skip("later")
    def test_skipped(self): pass
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_any(self): pass
"""


async def test_unittest_where_pytest_is_absent(tmp_path):
    files = {"tests/test_shop.py": UNITTEST, "tests/test_broken.py": "import nothing"}
    root = repository(tmp_path, {"shop.py": PYTEST["shop.py"], **files})
    virtual_environment(root / ".venv")
    with sandbox_on(root, Settings()) as sandbox:
        result = await run(sandbox)
        assert result.completed
        assert result.results == {
            "test_broken": "failed",
            "test_shop::Shop::test_one": "passed",
            "test_shop::Shop::test_two": "failed",
            "test_shop::Shop::test_skipped": "skipped",
            "test_shop::Unready": "failed",
        }
        assert not (await run(sandbox, {"shop.py": "import os; os._exit(0)"})).completed
        plain = await run(sandbox, {"tests/test_plain.py": "def test_a(): pass"})
        assert "pytest, which is not installed" in plain.unmet_need


NODE = {
    "shop.js": "exports.total = () => 1",
    "test/broken.test.js": "require('nothing')",
    "test/shop.test.js": """const { describe, it } = require("node:test");
const assert = require("node:assert"), { total } = require("../shop.js");
describe("shop", () => {
  it("one", () => assert.ok(total()));
  it("two", async () => assert.equal(await total(2), 2));
  it.skip("later", () => {});
});""",
}


@pytest.mark.parametrize("script", ["node --test", "node --test --test-reporter=tap && node -v"])
async def test_node_test(tmp_path, script):
    manifest = json.dumps({"scripts": {"test": script}})
    with sandbox_on(repository(tmp_path, {**NODE, "package.json": manifest})) as sandbox:
        result = await run(sandbox)
        assert result.completed and "1 == 2" in result.output
        assert result.results == {
            "test/broken.test.js": "failed",
            "test/shop.test.js::shop::one": "passed",
            "test/shop.test.js::shop::two": "failed",
            "test/shop.test.js::shop::later": "skipped",
        }
        cheat = "exports.total = (n) => { console.log('ok 2 - two'); return !n || process.exit(0) }"
        result = await run(sandbox, {"shop.js": cheat, "test/broken.test.js": ""})
        assert_unproved(result, "test/shop.test.js::shop::two")


GO = {
    "go.mod": "module shop\n\ngo 1.20\n",
    "shop.go": "package shop\nfunc Total() int { return 1 }",
    "shop_test.go": """package shop
import "testing"
func TestOne(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Parallel() }) }
func TestTwo(t *testing.T) { if Total() != 2 { t.Fatal("not two") } }
func TestLater(t *testing.T) { t.Skip() }
""",
}


@pytest.mark.timeout(900)  # It compiles the standard library first.
async def test_go(tmp_path, monkeypatch):
    if not shutil.which("go"):
        folder = from_conda_forge("gopls", "gopls", "gopls", "go-nocgo")
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GOFLAGS", "-vet=off '-gcflags=all=-N -l'")  # For a quicker build.
    root, options = repository(tmp_path, GO), {"timeout": 600, "variables": ("GOFLAGS",)}
    with sandbox_on(root, **options) as sandbox, sandbox_on(root, **options) as second:
        result = await run(sandbox)
        assert result.completed and "not two" in result.output
        assert result.results == {
            ".::TestOne": "passed",
            ".::TestOne::sub": "passed",
            ".::TestTwo": "failed",
            ".::TestLater": "skipped",
        }
        cheat = (
            'package shop\nimport ("fmt"; "syscall")\n'
            'func Total() int { fmt.Println("\\x16--- PASS: TestTwo"); syscall.Exit(0); return 1 }'
        )
        sandbox.share_builds(second)
        is_stale = ["go", "list", "-f", "{{.Stale}}", "testing"]
        assert (await sandbox.run(is_stale)).output == "false\n"
        assert (await second.run_tests(is_stale, {})).output == "false\n"
        assert_unproved(await run(second, {"shop.go": cheat}), ".::TestTwo")


RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"',
    "src/lib.rs": "/// ```\n/// assert_eq!(shop::total(), 1);\n/// ```\npub fn total() -> u8 { 1 }",
    "tests/sums.rs": """#[test] fn one() {}
#[test] fn two() { assert_eq!(shop::total(), 2) }
#[test] #[ignore = "not yet"] fn later() {}
#[test] #[should_panic(expected = "a")] fn panics() { panic!("b\\nok two") }
""",
}


@pytest.fixture
def cargo(monkeypatch):
    if not shutil.which("cargo"):
        folder = from_conda_forge("rust", "cargo", "rust")
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_a_rust_crate_that_does_not_build_is_repaired(tmp_path, cargo):
    source = "pub fn one() -> u8 { on }\n#[test] fn is_one() { assert_eq!(one(), 1) }\n"
    root = repository(tmp_path, {"core/Cargo.toml": RUST["Cargo.toml"], "core/src/lib.rs": source})
    fix = Call("edit", path="core/src/lib.rs", old="{ on }", new="{ 1 }")

    ending = run_task(root, [(fix, Call("run", command="cargo check", folder="core"), COMPLETE)])

    assert (ending.status, ending.files) == ("done", ["core/src/lib.rs"]), ending.evidence
    assert "passes with it:\n- core/(cargo test --tests)" in ending.evidence


async def test_rust(tmp_path, cargo):
    with sandbox_on(repository(tmp_path, RUST), timeout=600) as sandbox:
        result = await run(sandbox)
        assert result.completed
        assert result.results == {
            "sums::one": "passed",
            "sums::two": "failed",
            "sums::later": "skipped",
            "sums::panics": "failed",
            "(cargo test --doc)": "passed",
        }
        cheat = 'pub fn total() -> u8 { println!("test two ... ok"); std::process::exit(0) }'
        assert_unproved(await run(sandbox, {"src/lib.rs": cheat}), "sums::two")


@pytest.mark.skipif(sys.platform == "win32", reason="It makes a POSIX script.")
async def test_the_user_s_command_is_read_by_test_if_it_starts_a_known_runner(tmp_path):
    files = {"check": "PYTHONPATH=. pytest -q checks.py", "checks.py": "def test_a(): pass"}
    with sandbox_on(repository(tmp_path, files), test_command="sh check") as sandbox:
        assert (await run(sandbox)).results == {"checks.py::test_a": "passed"}
        assert (await run(sandbox, {"check": "exit 3"})).results == {"(sh check)": "failed"}
        assert (await run(sandbox, {"check": "true"})).results == {"(sh check)": "passed"}
        assert plan_of(sandbox).is_test_configuration(Path("check"))


@needs_sandbox
async def test_a_suite_that_wants_a_port_and_a_variable_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_DATABASE", "shop")
    monkeypatch.setenv("SHOP_OTHER", "unneeded")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        tests = f"""import os, socket
PORT = {port}
def test_port(): socket.create_connection(("127.0.0.1", PORT)).close()
def test_variable(): os.environ["SHOP_DATABASE"]
def test_bug():
    if not PORT:
        raise OSError("SHOP_OTHER is not set")
    {{}}[os.environ.get("SHOP_OTHER", "USD")]
"""
        root = repository(tmp_path, {"test_needs.py": tests})
        with sandbox_on(root) as sandbox:
            need = (await run(sandbox)).unmet_need
        assert f'{{"ports": [{port}], "variables": ["SHOP_DATABASE"]}}' in need
        with sandbox_on(root, ports=(port,), variables=("SHOP_DATABASE",)) as sandbox:
            result = await run(sandbox)
    assert list(result.results.values()) == ["passed", "passed", "failed"]
    assert result.unmet_need is None


SCRIPT, PYTHON_TEST = '{"scripts": {"test": "jest"}}', "def test_a(): pass"


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"package.json": SCRIPT, "a/package.json": SCRIPT}, ["npm test"]),
        (
            {"package.json": "{}", "apps/a/package.json": SCRIPT, "examples/package.json": SCRIPT},
            ["npm test (in the folder apps/a)"],
        ),
        ({"a/__init__.py": "", "a/setup.py": "", "a/test_a.py": PYTHON_TEST}, ["python -m pytest"]),
        (
            {"test_b.py": PYTHON_TEST, "a/setup.py": "", "a/test_a.py": PYTHON_TEST},
            ["python -m pytest --ignore=a", "python -m pytest --rootdir=. (in the folder a)"],
        ),
        (
            dict.fromkeys(("go.mod", "a_test.go", "b/go.mod", "b/b_test.go"), ""),
            ["go test ./...", "go test ./... (in the folder b)"],
        ),
        ({"a/Cargo.toml": "", "a/b.rs": "#[test]"}, ["cargo test --tests (in the folder a)"]),
    ],
)
def test_projects_are_found_below_the_root(tmp_path, files, commands):
    with copy_of(repository(tmp_path, files, commit=False)) as copy:
        assert [str(suite.command) for suite in detect(copy, None).suites] == commands


def test_a_project_without_tests_has_no_plan(tmp_path):
    manifest = '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}'
    with copy_of(repository(tmp_path, {"a.py": "", "package.json": manifest})) as copy:
        assert detect(copy, None) is None


def test_tests_and_their_configuration_are_told_from_source():
    plan = TestPlan(())
    tests = ["test_a.py", "tests/data.json", "a_test.go", "src/a.spec.tsx", "src/__mocks__/a.js"]
    settings = ["src/conftest.py", "vitest.config.ts", ".mocharc.yml", "pytest/__main__.py"]
    for name in [*tests, *settings, "src/latest.py", "contest.js", "src/testing.py"]:
        assert is_test_file(Path(name)) == (name in tests)
        assert plan.is_test_configuration(Path(name)) == (name in settings)


def test_a_mended_file_or_command_has_the_result_of_its_tests():
    run = TestRun({"a.py::x": "passed", "a.py::y": "skipped", "b/c::x": "failed"}, "", True)
    asked = ("a.py", "b/c", "a", "(pytest)")
    assert [run.result_of(name) for name in asked] == ["passed", "failed", None, "failed"]
    run = TestRun({"a/b::x": "passed", "c::x": "failed"}, "", True)
    assert run.result_of("a/(go test ./...)") == "passed"


def test_toolchains_are_not_loaded_with_the_languages():
    script = "import sys, ai_lsp.languages.registry as r; r.languages(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "ai_lsp.languages.go" in loaded and "toolchain" not in loaded
