"""The backend as a stranger gets it: built, installed elsewhere, and run by its own command."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.copies import repository
from tests.support.isolation import TASK_FLAGS, real_isolation
from tests.support.model_hub import ModelHub
from tests.support.model_service import ModelService
from tests.support.projects import typescript_project
from tests.support.systems import needs_gits_shell
from tests.support.tasks import COMPLETE, CORRECT, FIX, RUN_TESTS, calculator, with_pytest

CHECKOUT = Path(__file__).parents[2]
SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"


def uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)


def wheel(folder):
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """A repository of the work tree as it is now, under the same rules for what git ignores."""
    shutil.copytree(CHECKOUT / "python", folder / "python")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    return f"git+{repository(folder, {}).as_uri()}"


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    uv("venv", "--no-project", "--python", sys.executable, folder)
    return folder


@pytest.fixture(scope="module", params=[wheel, pytest.param(git_url, marks=needs_gits_shell)])
def installed(request, environment, tmp_path_factory):
    source = request.param(tmp_path_factory.mktemp("source"))
    locked = ("--constraints", CHECKOUT / "requirements/backend.txt")
    uv("pip", "install", "--python", environment, "--reinstall-package", "ai-lsp", *locked, source)
    return environment


def run(installed, root, *arguments, env=None):
    command = [installed / SCRIPTS / "ai-lsp", *arguments, "--json"]
    variables = {**os.environ, "PYTHONPATH": "", **(env or {})}
    result = subprocess.run(command, cwd=root, env=variables, capture_output=True, check=False)
    assert result.stdout, result.stderr
    return result.returncode, json.loads(result.stdout)


def test_every_file_of_the_package_ships(installed):
    def files(package):
        found = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
        return {path.relative_to(package) for path in found if path.is_file()}

    package = next(installed.glob("**/site-packages/ai_lsp"))
    assert files(package) == files(CHECKOUT / "python/ai_lsp")


def test_it_completes(installed, tmp_path):
    typescript_project(tmp_path, {"a.ts": "export const loud = 'a'.\n"})
    with ModelService(["toUpperCase();"]) as service:
        status, answer = run(installed, tmp_path, "complete", "a.ts:1:25", *service.flags)
    assert (status, answer["text"], answer["verdict"]) == (0, "toUpperCase();", "PASS")


def test_it_holds_a_broken_change(installed, tmp_path):
    (calculator(tmp_path) / "new.txt").write_text(CORRECT.replace("a + b", "a + c"))
    status, report = run(installed, tmp_path, "gate", "calc.py", "--proposed", "new.txt")
    assert (status, report["findings"][0]["code"]) == (1, "unresolved-reference")


def test_it_does_a_task(installed, tmp_path):
    real_isolation()
    with ModelService([FIX, RUN_TESTS, COMPLETE]) as service:
        arguments = ("task", "Fix the failing tests", "--apply", *service.flags, *TASK_FLAGS)
        status, outcome = run(installed, calculator(tmp_path), *arguments, env=with_pytest())
    assert (status, outcome["status"]) == (0, "done")
    assert (tmp_path / "calc.py").read_text() == CORRECT


def test_a_gate_only_install_has_no_engine_and_says_so(tmp_path):
    environment, requirements = tmp_path / "environment", CHECKOUT / "requirements"
    uv("venv", "--no-project", "--python", sys.executable, environment)
    options = ("-c", requirements / "backend.txt", "--excludes", requirements / "engine.txt")
    uv("pip", "install", "--python", environment, *options, wheel(tmp_path))
    packages = {path.name for path in environment.glob("**/site-packages/*")}
    assert "ty" in packages
    assert packages.isdisjoint({"xllamacpp", "gguf", "numpy"})

    root = calculator(tmp_path / "project")
    (root / "calc.py").write_text(CORRECT.replace("a + b", "a + c"))
    assert run(environment, root, "verify")[0] == 1
    (root / "calc.py").write_text(CORRECT)
    assert run(environment, root, "verify")[0] == 0
    (root / "new.py").write_text("loud = 'a'.\n")
    with ModelService(["upper()"]) as service:
        _, answer = run(environment, root, "complete", "new.py:1:12", *service.flags)
    assert answer["text"] == "upper()"
    setup = [environment / SCRIPTS / "ai-lsp", "setup", "--model", "not/downloaded"]
    with ModelHub({}) as hub:
        variables = os.environ | {"HF_ENDPOINT": hub.address}
        result = subprocess.run(setup, env=variables, capture_output=True, text=True, check=False)
    assert "was made without it" in result.stderr
