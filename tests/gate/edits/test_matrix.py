"""Data, unchecked and secret files; approvals; the probe cache; a checker that fails."""

import json

import pytest

from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.formats.json import as_json
from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.journal import Journal
from ai_lsp.gate.report import Stage
from ai_lsp.settings.schema import CustomChecker
from tests.support.gate import changes_to, held_at, judge
from tests.support.projects import open_checkers, python_project, virtual_environment, write_files

CART = "def price() -> int:\n    return 1\n"
USE = "from cart import price\n\nprice()\n"


@pytest.fixture
def root(tmp_path):
    return python_project(tmp_path / "shop", {"cart.py": CART, "use.py": USE, ".env": "PIN=1234\n"})


@pytest.fixture
async def gate(root):
    async with open_checkers(root, checker_timeout=120, exclude=("hidden.py",)) as checkers:
        yield Gate(checkers)


async def test_each_kind_of_file_gets_its_gate(gate, root):
    for name, text, status in (
        ("data.json", '{"a": 1}', "PASS"),
        ("data.JSON", '{"a": }', "HOLD"),
        ("web/tsconfig.json", '{\n  // Why.\n  "files": [],\n}', "PASS"),
        ("site.yaml", "a: !Ref b\n---\nc: 1\n", "PASS"),
        ("site.yml", "a: [1\n", "HOLD"),
        ("chart.yaml", "{{- if .Values.on }}\na: 1\n{{- end }}\n", "UNCHECKED"),
        ("pod.yaml", "image: {{ .Values.name }}:{{ .Values.tag }}\n", "UNCHECKED"),
        ("play.yaml", "path: {{ home }}/bin\n", "HOLD"),
        ("marked.json", "\ufeff{}", "PASS"),
        ("robot.json", json.dumps({"key": "-----BEGIN PRIVATE KEY-----\n" + "A" * 64}), "HOLD"),
        ("CART.PY", "nowhere\n", "HOLD"),
        ("notes.md", "# Notes\n", "UNCHECKED"),
        (".env.example", "PIN=\n", "UNCHECKED"),
        (".env.local", "PIN=1\n", "HOLD"),
        ("huge.py", "x = 1\n" * 400_000, "HOLD"),
    ):
        verdict = (await judge(gate, root, {name: text})).verdict
        assert (verdict.status, bool(verdict.findings)) == (status, status == "HOLD"), name


async def test_secrets_and_excluded_files_are_never_quoted(gate, root):
    write_files(root, {"hidden.py": USE.replace("price()", "price()  # 1234")})
    (root / "notes.txt").symlink_to(root / ".env")
    for edits in ({".env": "PIN=5678\n"}, {"notes.txt": "PIN=5678\n"}, {"cart.py": ("()", "(n)")}):
        report = await judge(gate, root, edits)
        Journal(root).record(report, "test", [], ())
        told = describe(report, root) + json.dumps(as_json(report, root))
        assert report.verdict.findings
        assert "# 1234" not in told
        assert "PIN" not in told + Journal(root).path.read_text()
    with pytest.raises(InputError, match="secrets"):
        await gate.probe(root / ".env", None)


async def test_an_approval_is_for_one_change_and_one_time(gate, root):
    secret = {".env": "PIN=5678\n"}
    Approvals(root).grant((await judge(gate, root, secret)).change_id)
    assert (await judge(gate, root, {".env": "PIN=0\n"})).verdict.held
    asked = await gate.judge(changes_to(root, secret), Stage.STEP, spends_approval=False)
    verdicts = [asked, await judge(gate, root, secret), await judge(gate, root, secret)]
    assert [report.verdict.status for report in verdicts] == ["PASS", "PASS", "HOLD"]


async def test_an_approved_suppression_stays_approved_in_the_finished_work(gate, root):
    edits = {"cart.py": CART + "a = nowhere  # type: ignore\n"}
    Approvals(root).grant((await judge(gate, root, edits, Stage.STEP)).change_id)
    assert not (await judge(gate, root, edits, Stage.STEP)).verdict.held
    for addition, expected in (("b = 2\n", []), ("b = gone  # type: ignore\n", ["cart.py:4"])):
        write_files(root, {"cart.py": (text := edits["cart.py"] + addition)})
        report = await gate.judge([FileChange(root / "cart.py", CART, text)], Stage.FINISHED)
        assert held_at(report, root) == expected


async def test_a_path_or_link_that_leaves_the_workspace_is_refused(gate, root):
    (root / "out").symlink_to(root.parent)
    for name in ("../other.py", "out/other.py"):
        with pytest.raises(InputError, match="outside the workspace"):
            await judge(gate, root, {name: "x = 1\n"})


async def test_probes_are_repeated_only_after_a_change(root):
    buffers = {}
    async with open_checkers(root, buffers=lambda: buffers) as checkers:
        gate = Gate(checkers)

        async def probe():
            known = gate.probe_cache.misses
            (contract,) = (await gate.probe(root / "cart.py", CART.index("price"))).contracts
            calls = [use for use in contract.references if use.source_line == "price()"]
            return len(calls), gate.probe_cache.misses - known

        assert [await probe(), await probe()] == [(1, 3), (1, 0)]
        write_files(root, {"use.py": USE + "price()\n"})
        assert await probe() == (2, 2)
        buffers[root / "use.py"] = ""
        assert await probe() == (0, 2)
        buffers[root / "cart.py"] = CART + "price()\n"
        assert await probe() == (1, 3)


async def test_dependents_follow_the_disk(gate, root):
    breaking = {"cart.py": ("price", "cost")}
    assert held_at(await judge(gate, root, breaking), root) == ["use.py:1"]
    (root / "use.py").rename(root / "moved.py")
    assert held_at(await judge(gate, root, breaking), root) == ["moved.py:1"]
    write_files(root, {"moved.py": "x = 1\n"})
    assert held_at(await judge(gate, root, breaking), root) == []


async def test_a_dependent_with_another_environment(tmp_path):
    python_project(tmp_path / "lib", {"src/cart/__init__.py": CART})
    python_project(tmp_path / "app", {"use.py": USE})
    virtual_environment(tmp_path / "app/.venv", {"cart.pth": str(tmp_path / "lib/src")})
    async with open_checkers(tmp_path) as checkers:
        report = await judge(Gate(checkers), tmp_path, {"lib/src/cart/__init__.py": ("()", "(n)")})
    assert held_at(report, tmp_path) == ["app/use.py:3"]


async def test_a_module_that_answers_to_any_name_does_not_hide_a_misspelling(gate, root):
    write_files(root, {"lazy.py": "def __getattr__(name: str) -> object: ...\n# It has Cart.\n"})
    for name, expected in (("Cart", []), ("Crat", ["new.py:2"])):
        report = await judge(gate, root, {"new.py": f"import lazy\nlazy.{name}()\n"})
        assert held_at(report, root) == expected


async def test_a_missing_package_is_said_and_not_held(tmp_path):
    root = python_project(tmp_path, dependencies=["absent-package"])
    async with open_checkers(root) as checkers:
        report = await judge(Gate(checkers), root, {"new.py": "import absent_package\n"})
    assert report.verdict.status == "PASS"
    assert "partly checked" in report.verdict.reason


async def test_a_checker_that_cannot_start_gives_hold(root):
    languages = {"go": CustomChecker((str(root / "no-gopls"),), (".go",))}
    async with open_checkers(root, languages=languages) as checkers:
        report = await judge(Gate(checkers), root, {"main.go": "package main\n"})
    assert report.verdict.held
    assert "no-gopls" in report.verdict.reason
