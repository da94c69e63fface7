import os
import subprocess
from pathlib import Path

from tests.support.isolation import from_conda_forge

CHECKOUT = Path(__file__).parents[1]


def test_actionlint_finds_nothing():
    programs = from_conda_forge("actionlint", "actionlint", "actionlint", "shellcheck")
    result = subprocess.run(
        [programs / "actionlint", *CHECKOUT.glob(".github/workflows/*.yml")],
        cwd=CHECKOUT,
        env=os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
