"""Each row of a message table is met on the pinned checker, so a reworded message fails here."""

import pytest

from ai_lsp.languages.python import diagnostics as python
from ai_lsp.languages.python.commands import commands
from ai_lsp.languages.typescript import diagnostics as typescript
from tests.support.packages import install
from tests.support.projects import open_checkers, python_project, typescript_project

PYTHON = """\
import json
import absent_module
from dataclasses import dataclass
from os import absent_member
from typing import Any, TypedDict, overload

try:
    import tomllib as maybe
except ImportError:
    import absent_module as maybe


class Row(TypedDict):
    a: int


class Mixin:
    size: int = 1

    def __init__(self) -> None:
        super().__init__(1)


@overload
def either(a: int) -> int: ...
@overload
def either(a: str) -> str: ...
def either(a): ...


@overload
def unfinished(a: int) -> int: ...


def takes(a: int, b: int = "") -> int:
    print(a)


async def faults(row: Row, mixin: Mixin, text: str | None, vague: int | Any, number: int):
    nowhere
    json.absent
    maybe.absent
    takes(1, c=2)
    takes()
    takes("")
    either([])
    row["b"]
    empty: Row = {}
    number.absent
    mixin.absent = 1
    mixin.size = ""
    vague.absent
    number + ""
    text + number
    number()
    number[0]
    await number
    text.upper()
    for each in number: ...
    number == 1
"""
UNFINISHED_PYTHON = ["def f():\n", "if a\n    pass\n", "try:\n    pass\n", "a = )\n"]
TYPESCRIPT = """\
import absent from "./absent";
import none, { missing } from "./other";

export function faults(vague, number: number): number {
  const unused = nowhere;
  number.absent;
  faults();
  const text: string = number;
  const row: { a: number }[] = [{}];
  const wide: { a: number } = { a: 1, extra: 2 };
  const call: () => number = () => {};
  console.log(absent, none, missing, text, row, call);
}
"""
UNFINISHED_TYPESCRIPT = ["export function f() {\n", "export const a = ;\n"]


def unmet(tables, findings):
    """The rules that are not the first of their table to match some finding."""
    met = {
        next((rule for rule in table if rule.match(finding)), None)
        for table in tables
        for finding in findings
    }
    return [(rule.codes, rule.message) for table in tables for rule in table if rule not in met]


async def findings_in(checkers, path, texts):
    found = []
    for text in texts:
        async with checkers.trial({path: text}) as trial:
            found += await trial.findings(path)
    return found


@pytest.mark.parametrize(("name", "tables"), [("ty", python.TY), ("pyright", python.PYRIGHT)])
async def test_python(tmp_path, name, tables):
    root = python_project(tmp_path, {"a.py": ""})
    async with open_checkers(root, python_checker=name, checker_timeout=120) as checkers:
        found = await findings_in(checkers, root / "a.py", [PYTHON, *UNFINISHED_PYTHON])
    assert unmet(tables, found) == []


async def test_mypy(tmp_path):
    untyped = "def size() -> int:\n    return absent_module.size\n"
    files = {"a.py": PYTHON + untyped, "mypy.ini": "[mypy]\nwarn_return_any = True\n"}
    install(python_project(tmp_path, files), ["mypy"])
    async with open_checkers(tmp_path) as checkers, checkers.trial({}) as trial:
        found = await trial.run(*commands(tmp_path, trial.files))
    assert unmet(python.MYPY, found) == []


@pytest.mark.parametrize("options", [{}, {"baseUrl": "."}], ids=["current", "older"])
async def test_typescript(tmp_path, options):
    files = {"a.ts": "", "other.ts": "export {};\n"}
    root = typescript_project(tmp_path, files, noUnusedLocals=True, **options)
    async with open_checkers(root, checker_timeout=120) as checkers:
        found = await findings_in(checkers, root / "a.ts", [TYPESCRIPT, *UNFINISHED_TYPESCRIPT])
    assert unmet((typescript.KINDS, typescript.AWAITS), found) == []
