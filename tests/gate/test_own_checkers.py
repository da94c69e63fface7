"""The checker that a project configures and installs decides a finished change."""

import json
import sys

import pytest

from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from tests.support.command import ai_lsp
from tests.support.gate import commit_all, held_at, judge
from tests.support.packages import install
from tests.support.projects import (
    open_checkers,
    typescript_project,
    virtual_environment,
    write_files,
)

FIND = 'def find(key: str) -> str | None:\n    return {"a": "b"}.get(key)\n'
SHOUT = "\n\ndef shout(key: str) -> str:\n    return find(key).upper()\n"
UNANNOTATED = "def test_it():\n    pass\n"


def project(root, settings, packages, files=()):
    manifest = f'[project]\nname = "shop"\nversion = "1"\n{settings}'
    shop = {"pyproject.toml": manifest, "shop/__init__.py": "", "shop/find.py": FIND}
    install(write_files(root, shop | dict(files)), packages)
    return root


async def held(root, edits, stage=Stage.FINISHED, **options):
    async with open_checkers(root, checker_timeout=120, **options) as checkers:
        report = await judge(Gate(checkers), root, edits, stage)
    return held_at(report, root), {finding.checker for finding in report.verdict.findings}


async def test_mypy_decides_its_scope_and_the_rest_is_graded_like_untyped_code(tmp_path):
    script = {"Makefile": "types:\n\tuv run mypy shop\n", "tests/test_old.py": UNANNOTATED}
    root = project(tmp_path, "[tool.mypy]\nstrict = true\n", ["mypy"], script)
    before = set(root.rglob("*"))
    assert await held(root, {"shop/find.py": FIND + SHOUT}) == (["shop/find.py:6"], {"mypy"})
    assert await held(root, {"tests/test_new.py": UNANNOTATED}) == ([], set())
    assert await held(root, {"tests/test_new.py": "len().x\n"}) == (["tests/test_new.py:1"], {"ty"})
    assert await held(root, {"shop/find.py": FIND + SHOUT}, Stage.STEP) == ([], set())
    assert await held(root, {"shop/find.py": FIND + SHOUT}, trusted=False) == ([], set())
    assert set(root.rglob("*")) == before


async def test_what_mypy_passes_over_is_still_checked_and_its_old_errors_are_not_new(tmp_path):
    root = project(tmp_path, "[tool.mypy]\n", ["mypy"], {"shop/find.py": FIND + SHOUT})
    assert await held(root, {"shop/find.py": "# A note.\n" + FIND + SHOUT}) == ([], set())
    untyped = {"shop/new.py": "def f():\n    return nowhere\n"}
    assert await held(root, untyped) == (["shop/new.py:2"], {"ty"})


async def test_mypy_gets_the_flags_of_the_script_and_what_it_ignores_is_left_to_us(tmp_path):
    script = (
        "ALL := .\ntypes:\n\tmypy --disallow-untyped-defs --ignore-missing-imports \\\n\t$(ALL)"
    )
    root = project(tmp_path, "[tool.mypy]\n", ["mypy"], {"Makefile": script})
    edits = {"a.py": UNANNOTATED, "b.py": "import invented\n", ".ci/c.py": "nowhere\n"}
    assert await held(root, edits) == ([".ci/c.py:1", "a.py:1", "b.py:1"], {"mypy", "ty"})


async def test_the_mypy_at_the_top_of_a_monorepo_decides_for_its_members(tmp_path):
    member = {"pay/pyproject.toml": '[project]\nname = "pay"\n', "pay/fees.py": FIND}
    root = project(tmp_path, '[tool.mypy]\nfiles = ["pay"]\n', ["mypy"], member)
    assert await held(root, {"pay/fees.py": FIND + SHOUT}) == (["pay/fees.py:6"], {"mypy"})


async def test_what_follows_from_a_package_that_is_not_installed_does_not_count(tmp_path):
    root = project(tmp_path, 'dependencies = ["leftpad"]\n[tool.mypy]\nstrict = true\n', ["mypy"])
    use = "import leftpad\n\n\ndef pad() -> str:\n    return leftpad.pad()\n"
    assert await held(root, {"shop/pad.py": use}) == ([], set())


async def test_mypy_runs_with_the_projects_plugins(tmp_path):
    plugin = (
        "from mypy.plugin import Plugin\n"
        "def refuse(call):\n"
        "    call.api.fail('No printing', call.context)\n"
        "    return call.default_return_type\n"
        "class Quiet(Plugin):\n"
        "    def get_function_hook(self, name):\n"
        "        return refuse if name == 'builtins.print' else None\n"
        "def plugin(version):\n"
        "    return Quiet\n"
    )
    settings = '[tool.mypy]\nplugins = ["tools/quiet.py"]\n'
    root = project(tmp_path, settings, ["mypy"], {"tools/quiet.py": plugin})
    assert await held(root, {"shop/new.py": "print()\n"}) == (["shop/new.py:1"], {"mypy"})


async def test_a_mypy_that_cannot_run_is_named_and_our_checker_decides(tmp_path):
    root = project(tmp_path, '[tool.mypy]\nplugins = ["absent"]\n', ["mypy"])
    async with open_checkers(root) as checkers:
        report = await judge(Gate(checkers), root, {"shop/find.py": FIND + "A = 1\n"})
    assert report.verdict.status == "PASS"
    assert "mypy failed" in report.verdict.reason
    assert "absent" in report.verdict.reason


@pytest.mark.skipif(sys.platform == "win32", reason="It makes a POSIX script.")
async def test_a_checker_that_is_killed_has_passed_nothing(tmp_path):
    root = project(tmp_path, "[tool.ty]\n", [])
    virtual_environment(root / ".venv", {"ty-0.0.1.dist-info/METADATA": ""})
    write_files(root, {".venv/bin/ty": "#!/bin/sh\nkill -KILL $$\n"})
    (root / ".venv/bin/ty").chmod(0o755)
    async with open_checkers(root) as checkers:
        report = await judge(Gate(checkers), root, {"shop/find.py": FIND + "find(1)\n"})
    assert held_at(report, root) == ["shop/find.py:3"]


@pytest.mark.parametrize(
    "looser",
    [
        {"pyproject.toml": ("strict = true", "")},
        {"pyproject.toml": ("strict = true", 'strict = true\ndisable_error_code = ["arg-type"]')},
        {"mypy.ini": "[mypy]\nstrict = True\n[mypy-shop.*]\nignore_errors = True\n"},
    ],
)
async def test_looser_settings_for_mypy_need_a_person(tmp_path, looser):
    root = project(tmp_path, "[tool.mypy]\nstrict = true\n", [])
    async with open_checkers(root) as checkers:
        assert (await judge(Gate(checkers), root, looser)).needs_approval


@pytest.mark.parametrize("name", ["ty", "pyright"])
async def test_the_projects_version_of_ty_or_pyright_decides(tmp_path, name):
    root = project(tmp_path, f"[tool.{name}]\n", [name])
    async with open_checkers(root, checker_timeout=120) as checkers:
        report = await judge(Gate(checkers), root, {"shop/find.py": FIND + "find(1).nope\n"})
    assert held_at(report, root) == ["shop/find.py:3"]
    if name == "ty":  # Ours has renamed this rule.
        assert "unresolved-attribute" in {finding.code for finding in report.verdict.findings}


@pytest.mark.parametrize(("paths", "checker"), [("", "ty"), ('extraPaths = ["lib"]', "pyright")])
async def test_what_the_projects_pyright_leaves_out_is_still_checked(tmp_path, paths, checker):
    settings = f'[tool.pyright]\ninclude = ["shop"]\n{paths}\n'
    root = project(tmp_path, settings, ["pyright"], {"lib/helper.py": ""})
    imports = "import helper\n" if paths else "import os\n"
    edits = {"tests/test_new.py": f"{imports}print(undefined)\n"}
    assert await held(root, edits) == (["tests/test_new.py:2"], {checker})


async def test_the_projects_typescript_decides_and_tests_that_it_leaves_out_are_loose(tmp_path):
    root = typescript_project(tmp_path, {"src/a.ts": "export const n: number = 1;\n"})
    config = json.loads((root / "tsconfig.json").read_text()) | {"include": ["src"]}
    install(write_files(root, {"tsconfig.json": json.dumps(config)}), ["typescript@5.4.5"])
    # Version 5.5 learnt to infer that this filter narrows.
    narrowed = "export const all: number[] = [1, undefined].filter((n) => n !== undefined);\n"
    assert (await held(root, {"src/a.ts": narrowed}))[0] == ["src/a.ts:1"]
    assert (await held(root, {"src/a.ts": narrowed}, trusted=False))[0] == []
    loose = 'import { n } from "../src/a";\nexport const text: string = n;\n'
    assert (await held(root, {"test/a.test.ts": loose}))[0] == []
    missing = {"test/a.test.ts": 'import { gone } from "../src/a";\ngone();\n'}
    assert (await held(root, missing))[0] == ["test/a.test.ts:1"]


async def test_a_new_file_belongs_to_the_config_that_the_tsconfig_refers_to(tmp_path):
    files = {
        "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
        "tsconfig.app.json": '{"compilerOptions": {"strict": true}, "include": ["src"]}',
        "src/a.ts": "export {};\n",
    }
    install(write_files(tmp_path, files), ["typescript@5.4.5"])
    assert (await held(tmp_path, {"src/b.ts": "export const b: string = 1;\n"}))[0] == [
        "src/b.ts:1"
    ]


def test_doctor_says_which_checker_decides(tmp_path):
    root = commit_all(project(tmp_path, "[tool.mypy]\n", ["mypy"]))
    assert "the project's own mypy decides 2 files" in ai_lsp("doctor", cwd=root).stdout
