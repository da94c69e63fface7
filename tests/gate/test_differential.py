"""For seeded random edits, a finished verdict's new errors are those of the checker's full run."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.benchmarks.differential import compare
from tests.support.projects import python_project, typescript_project, virtual_environment

PYTHON = {
    "src/stock.py": """\
class Shelf:
    def weight(self, crates: int) -> int:
        return crates * 2

    def label(self) -> str:
        return "shelf"


def nearest_shelf() -> Shelf:
    return Shelf()


async def arrivals() -> list[int]:
    return [nearest_shelf().weight(1)]
""",
    "src/hub.py": "from stock import *\n\nMAIN = nearest_shelf()\n",
    "src/report.py": """\
import hub


async def summary() -> str:
    total = hub.MAIN.weight(len(await hub.arrivals())) + 1
    return hub.MAIN.label().upper() * total
""",
}
TYPESCRIPT = {
    "src/stock.ts": """\
export class Shelf {
  weight(crates: number): number {
    return crates * 2;
  }
  label() {
    return "shelf";
  }
}
export function nearestShelf() {
  return { shelf: new Shelf() };
}
export function arrivals(): number[] {
  return [nearestShelf().shelf.weight(1)];
}
""",
    "src/hub.ts": """\
import { nearestShelf } from "./stock";
export * from "./stock";
export const main = nearestShelf().shelf;
""",
    "src/report.ts": """\
import * as hub from "./hub";
export function summary() {
  return hub.main.label().repeat(hub.main.weight(hub.arrivals().length));
}
""",
}


@dataclass
class Small:
    root: Path
    name = sources = "src"

    def fetch(self):
        return self.root

    def files(self):
        return sorted((self.root / "src").iterdir())


@pytest.mark.parametrize("language", ["python", "typescript"])
async def test_the_new_errors_are_the_full_runs(tmp_path, language):
    if language == "python":
        virtual_environment(python_project(tmp_path, PYTHON) / ".venv")
    else:
        typescript_project(tmp_path, TYPESCRIPT)
    results = [each async for each in compare(Small(tmp_path), "test", 18)]
    assert [(kind, ours) for kind, ours, _ in results] == [(kind, it[0]) for kind, _, it in results]
    assert sum(any("report" in file for file, _ in ours) for _, ours, _ in results) >= 3
