"""Who decides that every error counts, and what happens without an answer."""

import sys

import pytest

from ai_lsp.settings.schema import CustomChecker
from tests.support.ghost import assert_holds, assert_passes, verdict_on
from tests.support.projects import open_checkers, python_project, virtual_environment

MAYBE = "def run(text: str | None):\n    return text.$0\n"


@pytest.mark.parametrize(
    ("files", "settings"),
    [({}, {"policy": "strict"}), ({"ty.toml": ""}, {}), ({"pyrightconfig.json": "{}"}, {})],
)
async def test_a_note_counts_where_errors_are_enforced(tmp_path, files, settings):
    virtual_environment(python_project(tmp_path, files, ["numpy"]) / ".venv")
    async with open_checkers(tmp_path, checker_timeout=120, **settings) as checkers:
        await assert_holds(checkers, "app.py", MAYBE, "upper()", "upper")
        await assert_passes(checkers, "app.py", "def run() -> int:\n    $0\n", "import numpy")


async def test_other_unsaved_buffers_are_seen(tmp_path):
    python_project(tmp_path, {"shop.py": "def old(): ...\n"})
    buffers = {tmp_path / "shop.py": "def new(): ...\n"}
    async with open_checkers(tmp_path, lambda: buffers, checker_timeout=120) as checkers:
        await assert_passes(checkers, "app.py", "import shop\nshop.$0", "new()")
        await assert_holds(checkers, "app.py", "import shop\nshop.$0", "old()", "old")


async def test_a_checker_that_dies_gives_hold_with_the_cause(tmp_path):
    dying = CustomChecker((sys.executable, "-c", "raise SystemExit(3)"), (".go",))
    async with open_checkers(tmp_path, languages={"go": dying}) as checkers:
        verdict = await verdict_on(checkers, "main.go", "package $0", "main")
    assert verdict.held
    assert not verdict.findings
    assert "stopped unexpectedly" in verdict.reason
