import os
import subprocess
import tomllib

import pytest
import yaml

from tests.support.isolation import from_conda_forge
from tests.support.runner import CHECKOUT


@pytest.fixture
def lint():
    programs = from_conda_forge("actionlint", "actionlint", "actionlint", "shellcheck")

    def run(program, *arguments, stdin=""):
        result = subprocess.run(
            [programs / program, *arguments],
            cwd=CHECKOUT,
            env=os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr

    return run


def test_actionlint_finds_nothing(lint):
    lint("actionlint", *CHECKOUT.glob(".github/workflows/*.yml"))
    page = (CHECKOUT / "docs/team.md").read_text("utf-8")
    lint(
        "actionlint",
        "-",
        stdin=page.partition("```yaml\n# .github")[2].split("\n", 1)[1].split("```")[0],
    )


def test_shellcheck_finds_nothing(lint):
    lint("shellcheck", *CHECKOUT.glob("python/**/*.sh"))
    steps = yaml.safe_load((CHECKOUT / "action.yml").read_text("utf-8"))["runs"]["steps"]
    lint("shellcheck", "--shell=bash", "-", stdin="".join(step.get("run", "") for step in steps))


def test_the_gates_requirements_are_the_locked_ones_without_the_engine():
    def pins(name):
        lines = (CHECKOUT / "requirements" / name).read_text("utf-8").splitlines()
        return {line.split()[0] for line in lines if line[0].isalpha()}

    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {each for each in project["dependencies"] if "==" in each.partition(";")[0]}
    engine = {pin for pin in pins("backend.txt") if pin.partition("==")[0] in pins("engine.txt")}
    assert declared - engine <= pins("gate.txt") <= pins("backend.txt") - engine
