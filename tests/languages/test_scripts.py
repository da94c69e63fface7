"""Scripts without an extension, which are known by their first line."""

import pytest

from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from ai_lsp.languages.registry import language_id
from tests.support.gate import held_at, judge, places
from tests.support.ghost import assert_holds, assert_passes
from tests.support.projects import open_checkers, python_project, write_files

TILL = "#!/usr/bin/env python3\nfrom cart import price\n\nprice(1)\n"


@pytest.mark.parametrize(
    ("first_line", "identifier"),
    [
        ("#!/usr/bin/python3.12 -u", "python"),
        ("\ufeff#! /usr/bin/env python\r", "python"),
        ("#!/usr/bin/env -S uv run --script", "python"),
        ("#!/usr/bin/env -S NODE_ENV=test node --no-warnings", "javascript"),
        ("#!/usr/bin/env -S npx tsx", "typescript"),
        ("#!/bin/bash", "shellscript"),
        ("#!/usr/bin/env pythonista", "plaintext"),
        ("python", "plaintext"),
    ],
)
def test_the_first_line_names_the_language(tmp_path, first_line, identifier):
    assert language_id(tmp_path / "tool") == "plaintext"
    write_files(tmp_path, {"tool": f"{first_line}\nx\n"})
    assert language_id(tmp_path / "tool") == identifier


async def test_a_python_script_gets_all_of_the_gate(tmp_path):
    files = {"cart.py": "def price(item: int) -> int:\n    return item\n", "bin/till": TILL}
    async with open_checkers(python_project(tmp_path, files)) as checkers:
        gate, taxed = Gate(checkers), {"cart.py": ("item: int", "item: int, tax: int")}
        assert held_at(await judge(gate, tmp_path, taxed), tmp_path) == ["bin/till:4"]
        step = await judge(gate, tmp_path, taxed, Stage.STEP)
        assert places(step.debts, tmp_path) == ["bin/till:4"]
        assert tmp_path / "bin/till" in {use.path for use in step.probes[0].contracts[0].references}
        assert held_at(await judge(gate, tmp_path, {"new": TILL}), tmp_path) == []
        assert held_at(await judge(gate, tmp_path, {"new": TILL + "no\n"}), tmp_path) == ["new:5"]
        assert (await judge(gate, tmp_path, {"NOTES": "no\n"})).verdict.status is Status.UNCHECKED
        await assert_passes(checkers, "bin/till", TILL + "$0", "price(2)")
        await assert_holds(checkers, "bin/till", TILL + "$0", "prize(2)", "prize")


async def test_a_node_script_is_a_dependent(tmp_path):
    till = '#!/usr/bin/env node\nimport { price } from "./cart.js";\nprice(1);\n'
    files = {"package.json": '{"type": "module"}', "cart.js": "export const price = (n) => n;\n"}
    async with open_checkers(write_files(tmp_path, {**files, "till": till})) as checkers:
        gate = Gate(checkers)
        renamed = await judge(gate, tmp_path, {"cart.js": ("price", "cost")})
        assert held_at(renamed, tmp_path) == ["till:2"]
        assert held_at(await judge(gate, tmp_path, {"till": ("(1)", "(2)")}), tmp_path) == []
