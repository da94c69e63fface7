import base64
import hashlib
import os
import sys
from pathlib import Path

import pytest

from ai_lsp.domain.errors import CheckerError
from ai_lsp.languages.python.environment import find_interpreter
from ai_lsp.lsp.project_files import ProjectFiles
from ai_lsp.settings.schema import Settings
from ai_lsp.system.platforms import EXE, SCRIPTS
from ai_lsp.system.programs import Programs
from tests.support.projects import (
    errors_in,
    open_checkers,
    python_project,
    virtual_environment,
    write_files,
)

both = pytest.mark.parametrize("checker", ["ty", "pyright"])


async def project_of(checkers, name):
    async with checkers.trial({}) as trial:
        return await trial.project(checkers.root / name)


@both
async def test_each_project_of_a_monorepo_has_its_own_packages(tmp_path, checker):
    for name in ("api", "jobs"):
        python_project(tmp_path / name, {"main.py": "import api_kit\nimport jobs_kit\n"})
        site = virtual_environment(tmp_path / name / ".venv", {f"{name}_kit.py": ""})
    async with open_checkers(tmp_path, python_checker=checker, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "api/main.py") == ["jobs_kit"]
        assert await errors_in(checkers, "jobs/main.py") == ["api_kit"]
        write_files(site, {"api_kit/__init__.py": ""})
        assert await errors_in(checkers, "jobs/main.py") == [], "just installed"


@both
async def test_an_edit_reaches_a_project_that_installed_the_package_editable(tmp_path, checker):
    python_project(tmp_path / "lib", {"src/kit.py": "size = 1\n"})
    python_project(tmp_path / "app", {"main.py": "from kit import size\nimport other\n"})
    packages = {"kit.pth": f"{tmp_path / 'lib/src'}\n", "other.py": ""}
    virtual_environment(tmp_path / "app/.venv", packages)
    async with open_checkers(tmp_path, python_checker=checker, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "app/main.py", {"lib/src/kit.py": ""}) == ["size"]
        assert await errors_in(checkers, "app/main.py") == []
        assert await errors_in(checkers, "app/main.py", {"lib/src/kit.py": None}) == ["kit"]
        write_files(tmp_path, {"lib/src/kit.py": "width = 1\n"})
        assert await errors_in(checkers, "app/main.py") == ["size"]


@both
@pytest.mark.skipif(sys.prefix == sys.base_prefix, reason="It needs a virtual environment.")
async def test_our_own_environment_never_leaks(tmp_path, monkeypatch, checker):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PATH", os.pathsep.join([f"{sys.prefix}/bin", os.environ["PATH"]]))
    python_project(tmp_path, {"main.py": "import xllamacpp\n"})
    async with open_checkers(tmp_path, python_checker=checker, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "main.py") == ["xllamacpp"]


@pytest.mark.parametrize(
    "settings",
    [
        {"ty.toml": '[src]\nexclude = ["old"]\n'},
        {"ty.toml": '[src]\ninclude = ["src"]\n'},
        {"pyrightconfig.json": '{"exclude": ["old"], /* why */}'},
        {"pyrightconfig.json": '{"ignore": ["./old"]}'},
        {".gitignore": "old\n", ".git/HEAD": ""},
    ],
)
async def test_an_excluded_file_is_checked_but_not_enforced(tmp_path, settings):
    python_project(tmp_path, {"old/a.py": "nope()\n", **settings})
    async with open_checkers(tmp_path, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "old/a.py") == ["nope"]
        assert not (await project_of(checkers, "old/a.py")).is_enforced


async def test_a_changed_configuration_takes_effect(tmp_path):
    python_project(tmp_path, {"a.py": "nope()\n"})
    async with open_checkers(tmp_path, checker_timeout=120) as checkers:
        assert await errors_in(checkers, "a.py") == ["nope"]
        assert not (await project_of(checkers, "a.py")).is_enforced
        write_files(tmp_path, {"ty.toml": "[rules"})
        with pytest.raises(CheckerError, match=r"ty\.toml is broken"):
            await errors_in(checkers, "a.py")
        write_files(tmp_path, {"ty.toml": "unknown = 1"})
        with pytest.raises(CheckerError, match="ty cannot use the settings"):
            await errors_in(checkers, "a.py")
        write_files(tmp_path, {"ty.toml": '[rules]\nunresolved-reference = "ignore"\n'})
        assert await errors_in(checkers, "a.py") == []
        assert (await project_of(checkers, "a.py")).is_enforced
        write_files(tmp_path, {"ty.toml": ""})
        assert await errors_in(checkers, "a.py") == ["nope"]


async def test_a_new_module_may_import_its_package_relatively(tmp_path):
    python_project(tmp_path, {"src/shop/__init__.py": "", "src/shop/tax.py": "rate = 1\n"})
    new = {"src/shop/eu/vat.py": "from ..tax import rate, nope\n"}
    async with open_checkers(tmp_path) as checkers:
        assert await errors_in(checkers, "src/shop/eu/vat.py", new) == ["nope"]


async def test_a_package_is_gone_with_its_last_file(tmp_path):
    python_project(tmp_path, {"a.py": "import old\n", "old/__init__.py": ""})
    async with open_checkers(tmp_path) as checkers:
        assert await errors_in(checkers, "a.py", {"b.py": ""}) == []
        assert await errors_in(checkers, "a.py", {"old/__init__.py": None}) == ["old"]
        assert await errors_in(checkers, "a.py") == []
        (tmp_path / "old/__init__.py").unlink()
        (tmp_path / "old").rmdir()
        assert await errors_in(checkers, "a.py") == ["old"]


async def test_installed_packages_are_no_callers_but_can_be_checked(tmp_path):
    python_project(tmp_path, {"tax.py": "rate = 1\n", "a.py": "import tax\ntax.rate\n"})
    site = virtual_environment(tmp_path / "venv", {"kit.py": "import tax\nnope(tax.rate)\n"})
    async with open_checkers(tmp_path) as checkers:
        async with checkers.trial({}) as trial:
            callers = await trial.references(tmp_path / "tax.py", 0)
        assert [place.path.name for place in callers] == ["a.py"]
        assert "nope" in await errors_in(checkers, site / "kit.py")


async def test_a_project_that_one_further_up_excludes_is_checked(tmp_path):
    files = {
        "ty.toml": "[src]\nexclude = ['old*']\n",
        "old [1]/setup.py": "import kit\nnope()\n",
        "old [1]/src/kit.py": "",
    }
    async with open_checkers(python_project(tmp_path, files)) as checkers:
        assert await errors_in(checkers, "old [1]/setup.py") == ["nope"]


async def test_a_home_folder_is_not_one_project(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    files = {"A.PY": "nope()", "work/kit/a.py": "from kit.b import x", "work/kit/b.py": ""}
    async with open_checkers(write_files(tmp_path, files)) as checkers:
        assert await errors_in(checkers, "A.PY") == ["nope"]
        assert await errors_in(checkers, "work/kit/a.py") == ["x"]
        assert (await project_of(checkers, "work/kit/a.py")).root == tmp_path / "work"


async def test_code_for_another_system_is_checked(tmp_path):
    text = "import os, sys\nos.getuid()\nif sys.platform == 'win32':\n    nope()\n"
    async with open_checkers(python_project(tmp_path, {"a.py": text})) as checkers:
        assert await errors_in(checkers, "a.py") == ["nope"]


def environment_of(project, root=None, **settings):
    files = ProjectFiles(root or project, Settings(**settings), Programs())
    return find_interpreter(project, files).parent.parent


def test_interpreters_are_found_in_order(tmp_path, monkeypatch):
    home, project = tmp_path / "home", tmp_path / "repo/api"
    for variable in ("HOME", "USERPROFILE", "POETRY_CACHE_DIR"):
        monkeypatch.setenv(variable, str(home))
    program = f"{SCRIPTS}/python{EXE}"
    write_files(project, {"poetry.lock": "", "environment.yml": "name: shop\n"})

    def add(folder):
        write_files(folder, {program: "", "lib/python3.11/site-packages/a.py": ""})
        return folder

    monkeypatch.setenv("VIRTUAL_ENV", str(add(tmp_path / "activated")))
    assert environment_of(project, project.parent) == tmp_path / "activated"
    write_files(home, {".conda/environments.txt": f"{home / 'envs/shop'}\n"})
    digest = hashlib.sha256(os.path.normcase(project).encode()).digest()
    mark = base64.urlsafe_b64encode(digest).decode()[:8]
    for better in (
        project.parent / ".venv",
        home / "envs/shop",
        home / f"virtualenvs/shop-{mark}-py3.11",
        project / "venv",
    ):
        assert add(better) == environment_of(project, project.parent)
    chosen = add(tmp_path / "chosen")
    assert environment_of(project, python_interpreter=str(chosen / program)) == chosen


@pytest.mark.skipif(sys.platform == "win32", reason="It makes a POSIX script.")
def test_a_launcher_on_the_path_is_asked_for_its_python(tmp_path, monkeypatch):
    virtual_environment(tmp_path / "real")
    write_files(tmp_path, {"shims/python3": f'#!/bin/sh\nexec {tmp_path}/real/bin/python "$@"\n'})
    Path(tmp_path, "shims/python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "shims"))
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)
    assert environment_of(tmp_path) == tmp_path / "real"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a symbolic link")
def test_a_bare_link_to_a_python_is_followed(tmp_path):
    real = Path(sys._base_executable).resolve()
    link = tmp_path / "local/bin/python3"
    link.parent.mkdir(parents=True)
    link.symlink_to(real)
    assert environment_of(tmp_path, python_interpreter=str(link)) == real.parent.parent


def test_a_chosen_interpreter_that_is_missing_is_named(tmp_path):
    with pytest.raises(CheckerError, match="no Python at /gone/python"):
        environment_of(tmp_path, python_interpreter="/gone/python")
