"""A server that is still loading calls every file clean. That must never become a PASS."""

import asyncio
import sys
from pathlib import Path

import pytest

from ai_lsp.gate.gate import Gate
from ai_lsp.settings.schema import CustomChecker
from tests.support.gate import judge
from tests.support.ghost import verdict_on
from tests.support.projects import errors_in, open_checkers, python_project

KINDS = {
    "silent": {},
    "announces it": {"initialization_options": {"announces": True, "parses": True}},
    "only parses": {"initialization_options": {"parses": True}, "canary": "wrong"},
}


@pytest.fixture
def root(tmp_path):
    return python_project(tmp_path / "shop", {"a.py": "nope()\n", "a.slow": "right\n"})


def slow_server(signal, **entry):
    command = (sys.executable, str(Path(__file__).with_name("slow_server.py")), str(signal))
    return {"slow": CustomChecker(command, (".slow",), **entry)}


@pytest.mark.parametrize("kind", KINDS)
async def test_a_verdict_waits_for_the_server_and_other_languages_do_not(root, kind):
    signal = root.with_name("loaded")
    async with open_checkers(root, languages=slow_server(signal, **KINDS[kind])) as checkers:
        verdict = asyncio.create_task(judge(Gate(checkers), root, {"a.slow": "wrong\n"}))
        async with checkers.trial({}) as trial:
            assert await errors_in(checkers, "a.py") == ["nope"]
            # Even the questions that any server could answer wait.
            outline = asyncio.create_task(trial.symbols(root / "a.slow"))
            assert not (await asyncio.wait([verdict, outline], timeout=1.5))[0]
            signal.touch()
            await outline
        assert [each.message for each in (await verdict).verdict.findings] == ["wrong in shop"]


async def test_a_server_that_loads_too_long_gives_hold_and_may_go_on(root):
    signal = root.with_name("loaded")
    languages = slow_server(signal, **KINDS["announces it"])
    async with open_checkers(root, languages=languages, checker_timeout=1) as checkers:
        verdict = await verdict_on(checkers, "a.slow", "$0", "wrong")
        assert verdict.held and "`checker_timeout`" in verdict.reason
        if "did not finish loading" in verdict.reason:  # A busy machine may not get so far.
            signal.touch()
            assert (await verdict_on(checkers, "a.slow", "$0", "right")).status == "PASS"


async def test_an_own_server_gets_its_settings_and_its_own_root(root):
    (root / "inner").mkdir()
    (root / "inner/slow.cfg").touch()
    entry = {"root_markers": ("slow.cfg",), "settings": {"slow": {"word": "odd"}}}
    async with open_checkers(root, languages=slow_server(root, **entry)) as checkers:
        report = await judge(Gate(checkers), root, {"inner/b.slow": "odd\n"})
    assert [each.message for each in report.verdict.findings] == ["odd in inner"]
