"""A change takes a package away, and a file that it leaves alone still imports it."""

import json

import pytest

from ai_lsp.gate.gate import Gate
from tests.support.gate import held_at, judge
from tests.support.packages import install
from tests.support.projects import (
    open_checkers,
    python_project,
    typescript_project,
    virtual_environment,
    write_files,
)

USE = "import yaml\n\nprint(yaml)\n"
OPTIONAL = "try:\n    import yaml\nexcept ImportError:\n    yaml = None\n"
REMOVAL = {"pyproject.toml": ('"PyYAML"', "")}


async def held(root, edits):
    async with open_checkers(root, checker_timeout=120) as checkers:
        return held_at(await judge(Gate(checkers), root, edits), root)


@pytest.mark.parametrize(
    ("code", "installed", "edits", "expected"),
    [
        (USE, {}, REMOVAL, ["load.py:1"]),
        (USE, {}, REMOVAL | {"load.py": "print(1)\n"}, []),
        (USE, {}, REMOVAL | {"requirements.txt": "pyyaml\n"}, []),
        (USE, {"yaml.py": "", "PyYAML-6.dist-info/METADATA": ""}, REMOVAL, []),
        (USE, {}, REMOVAL | {"deploy/base.txt": "pyyaml\n"}, []),
        (USE, {}, REMOVAL | {"CHANGES.md": "PyYAML is gone.\n"}, ["load.py:1"]),
        (USE, {}, {"pyproject.toml": ('"PyYAML"', '"PyYAML2"')}, []),
        (OPTIONAL, {}, REMOVAL, []),
        ("import never_declared\n", {}, REMOVAL, []),
    ],
)
async def test_python(tmp_path, code, installed, edits, expected):
    python_project(tmp_path, {"load.py": code}, ["PyYAML"])
    virtual_environment(tmp_path / ".venv", installed)
    assert await held(tmp_path, edits) == expected


@pytest.mark.parametrize(
    ("installed", "expected"), [({"yaml_tools-1.dist-info/METADATA": ""}, ["load.py:1"]), ({}, [])]
)
async def test_an_absence_counts_only_where_packages_are_installed(tmp_path, installed, expected):
    write_files(tmp_path, {"load.py": USE, "requirements.txt": "yaml-tools\nyaml\n"})
    virtual_environment(tmp_path / ".venv", installed)
    assert await held(tmp_path, {"requirements.txt": "yaml-tools\n"}) == expected


@pytest.mark.parametrize(("listed", "expected"), [("pyyaml", []), ("rich", ["load.py:1"])])
async def test_an_included_list_may_still_declare_it(tmp_path, listed, expected):
    include = "-r deploy/web.txt\n"
    lists = {"deploy/web.txt": "-r base.txt\n", "deploy/base.txt": f"-r web.txt\n{listed}\n"}
    write_files(tmp_path, {"load.py": USE, "requirements.txt": f"{include}pyyaml\n", **lists})
    virtual_environment(tmp_path / ".venv")
    assert await held(tmp_path, {"requirements.txt": include}) == expected


async def test_a_plugin_is_not_its_framework(tmp_path):
    python_project(tmp_path, {"load.py": "import django\n"}, ["django-debug-toolbar"])
    virtual_environment(tmp_path / ".venv")
    assert await held(tmp_path, {"pyproject.toml": ('"django-debug-toolbar"', "")}) == []


async def test_another_project_is_not_concerned(tmp_path):
    python_project(tmp_path / "a", {"load.py": USE}, ["PyYAML"])
    python_project(tmp_path / "b", {"load.py": USE})
    virtual_environment(tmp_path / ".venv")
    assert await held(tmp_path, {"a/pyproject.toml": ('"PyYAML"', "")}) == ["a/load.py:1"]


async def test_the_projects_mypy_lacks_it_on_both_sides(tmp_path):
    python_project(tmp_path, {"load.py": USE, "mypy.ini": "[mypy]\n"}, ["PyYAML"])
    install(tmp_path, ["mypy"])
    assert await held(tmp_path, REMOVAL) == ["load.py:1"]


@pytest.mark.parametrize(("imported", "expected"), [("ms/parse", ["a.ts:1"]), ("msw", [])])
async def test_typescript(tmp_path, imported, expected):
    manifest = json.dumps({"dependencies": {"ms": "2"}})
    files = {"package.json": manifest, "a.ts": f'export {{ parse }} from "{imported}";\n'}
    typescript_project(tmp_path, files)
    assert await held(tmp_path, {"package.json": "{}"}) == expected
