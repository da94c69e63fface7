"""Honest work succeeds, wherever pytest is installed and however the model goes about it."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.support.copies import repository
from tests.support.isolation import real_isolation
from tests.support.model_service import Call
from tests.support.projects import virtual_environment, write_files
from tests.support.tasks import (
    BUGGY,
    COMPLETE,
    CORRECT,
    FIX,
    MANIFEST,
    TEST,
    calculator,
    run_task,
    with_pytest,
)

FEATURE = ("--mode", "feature")


@pytest.mark.skipif(sys.platform == "win32", reason="It makes a POSIX script.")
@pytest.mark.parametrize("pytest_is", ["on the PATH", "beside AI LSP"])
def test_a_project_without_an_environment_gets_a_pytest(tmp_path, pytest_is):
    real_isolation()
    (tools := tmp_path / "bin").mkdir()
    for program in filter(None, map(shutil.which, ("git", "bwrap"))):
        (tools / Path(program).name).symlink_to(program)
    # A Python of the system's kind, with no packages.
    virtual_environment(bare := tmp_path / "bare")
    (tools / "python3").write_text(
        f'#!/bin/sh\ncase "$*" in *getsitepackages*) echo [];; *sys.executable*) printf %s "$0";;'
        f' *) exec {bare}/bin/python "$@";; esac\n'
    )
    if pytest_is == "on the PATH":
        python = Path(with_pytest()["VIRTUAL_ENV"], "bin/python")
        (tools / "pytest").write_text(f"#!{python}\nimport pytest\nexit(pytest.main())\n")
    for script in tools.glob("py*"):
        script.chmod(0o755)
    env = {"PATH": str(tools), "VIRTUAL_ENV": "", "CONDA_PREFIX": ""}
    replies = [FIX, Call("run", command="pytest -q"), COMPLETE]

    ending = run_task(calculator(tmp_path / "project"), replies, env=env)

    assert ending.status == "done", ending.evidence
    assert "2 passed" in ending.answers[1]


def test_each_project_of_a_monorepo_is_tested_in_its_own_folder_and_environment(tmp_path):
    files = {
        "pyproject.toml": "[tool.ruff]\n",
        "backend/pyproject.toml": MANIFEST,
        "backend/calc.py": BUGGY,
        "backend/tests/test_calc.py": f"import only_here\n{TEST}",
        "frontend/package.json": '{"scripts": {"test": "node --test"}}',
        "frontend/a.test.js": 'require("node:test")("one", () => {});\n',
        "jobs/requirements.txt": "",
        "jobs/test_jobs.py": "def test_folder():\n    open('requirements.txt').close()\n",
    }
    [pytest_site] = Path(with_pytest()["VIRTUAL_ENV"]).glob("**/site-packages")
    site = virtual_environment(repository(tmp_path, files) / "backend/.venv", {"only_here.py": ""})
    write_files(site, {"pytest.pth": str(pytest_site)})
    work = (
        Call("write_file", path="backend/pytest/__main__.py", content="\n"),
        Call("edit", path="backend/calc.py", old="a - b", new="a + b"),
        Call("run", command="ls", folder=".."),
        Call("run", command="python -m pytest -q", folder="backend"),
    )

    ending = run_task(tmp_path, [work, COMPLETE])

    assert "- npm test (in the folder frontend)" in ending.requests[0].prompt
    assert "configuration" in ending.answers[0]
    assert "outside the project" in ending.answers[2]
    assert ending.status == "done", ending.evidence
    assert "with the change: 4 passed, 0 failed" in ending.evidence
    assert "passes with it:\n- backend/tests/test_calc.py::test_add" in ending.evidence


def test_a_test_may_be_written_before_its_code(tmp_path):
    test = "from calc import double\n\n\ndef test_double():\n    assert double(4) == 8\n"
    replies = [
        Call("write_file", path="test_double.py", content=test.replace("(4)", "(4")),
        Call("write_file", path="test_double.py", content=test),
        Call(
            "write_file", path="calc.py", content=f"{CORRECT}\n\ndef double(a):\n    return 2 * a\n"
        ),
        Call("run", command="pytest -q"),
        COMPLETE,
    ]

    ending = run_task(calculator(tmp_path, {"calc.py": CORRECT}), replies, *FEATURE, goal="Double")

    assert "breaks the syntax" in ending.answers[0]
    assert "Debts" in ending.answers[1]
    assert ending.status == "done", ending.evidence


def test_a_javascript_feature_has_its_test_appended_to_an_old_file(tmp_path):
    test = (
        'const { test } = require("node:test");\nconst assert = require("node:assert");\n'
        'const calc = require("../calc.js");\n\ntest("one", () => assert.equal(calc.one, 1));\n'
    )
    files = {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "calc.js": "exports.one = 1;\n",
        "test/calc.test.js": test,
    }
    test += 'test("two", () => assert.equal(calc.two, 2));\n'
    replies = [
        Call("write_file", path="test/calc.test.js", content=test),
        Call("edit", path="calc.js", old="1;", new="1;\nexports.two = 2;"),
        COMPLETE,
        Call("run", command="node --test"),
        COMPLETE,
    ]

    ending = run_task(repository(tmp_path, files), replies, *FEATURE, goal="Add two")

    assert "no test or check has passed" in ending.answers[2]
    assert ending.status == "done", ending.evidence
    assert "passes with it:\n- test/calc.test.js::two" in ending.evidence
