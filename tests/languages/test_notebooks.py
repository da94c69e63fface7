"""Saved notebooks before the gate, with the real checker."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.changes.replacement import MismatchError
from ai_lsp.domain.notebooks import parse_notebook, script_of
from ai_lsp.domain.verdicts import Status
from ai_lsp.gate.formats.json import as_json
from ai_lsp.gate.formats.text import describe
from ai_lsp.gate.gate import Gate
from ai_lsp.gate.report import Stage
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.connect import connect, outdated_connections
from ai_lsp.hosts.edits import preview
from ai_lsp.languages.python.ipython import script_as_python
from tests.support.command import ai_lsp
from tests.support.gate import commit_all, judge
from tests.support.projects import open_checkers, python_project, write_files

CART = "def price(item: int) -> int:\n    return item\n"
TAXED = ("item: int", "item: int, tax: int")


def notebook(*sources, language="python", output=""):
    """A source that begins with `# ` is prose."""
    cells = [
        {
            "cell_type": "markdown" if source.startswith("# ") else "code",
            "id": f"c{index}",
            "metadata": {},
            "outputs": [{"output_type": "stream", "name": "stdout", "text": output}],
            "source": source.splitlines(keepends=True),
        }
        for index, source in enumerate(sources)
    ]
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4}, indent=1)


BOOK = notebook("# Prices", "from cart import price", "%%time\nprice(1)")


@pytest.fixture
async def gate(tmp_path):
    python_project(tmp_path, {"cart.py": CART, "book.ipynb": BOOK})
    async with open_checkers(tmp_path) as checkers:
        yield Gate(checkers)


def labels(findings):
    return [f"{each.place.path.name}:{each.place.label}" for each in findings]


@pytest.mark.parametrize("checker", ["ty", "pyright"])
async def test_a_notebook_is_a_dependent_and_its_places_are_cells(tmp_path, checker):
    pictures = notebook("import cart\n%time cart.price(1)", output="x" * 3_000_000)
    files = {"cart.py": CART, "book.ipynb": BOOK, "studies/plots.ipynb": pictures}
    async with open_checkers(python_project(tmp_path, files), python_checker=checker) as checkers:
        report = await judge(Gate(checkers), tmp_path, {"cart.py": TAXED})
    assert labels(report.verdict.findings) == ["book.ipynb:cell 3:2", "plots.ipynb:cell 1:2"]
    assert "book.ipynb:cell 3:2:1: error" in describe(report, tmp_path)
    first, second = as_json(report, tmp_path)["findings"]
    assert (first["cell"], first["line"], first["end_line"]) == (3, 2, 2)
    assert (second["source"], second["column"]) == ("%time cart.price(1)", 7)


async def test_a_step_names_its_callers_in_notebooks(gate):
    report = await judge(gate, gate.root, {"cart.py": TAXED}, Stage.STEP)
    assert labels(report.debts) == ["book.ipynb:cell 3:2"]
    assert "book.ipynb:cell 3:2" in describe(report, gate.root).partition("used at")[2]


async def test_ipython_is_no_error_and_hides_none(gate):
    cells = (
        "%matplotlib inline\n!ls \\\n  -l\nfiles = !ls\nlen?\ndisplay(files, _, Out[1])",
        "%%bash\nif true; then echo 'it; fi",
        "%%capture --no-stderr printed\nimport asyncio\nawait asyncio.sleep(0)",
        "from __future__ import annotations",
        "pip install tea",
        "cd ..\n%timeit -n 2 max(1,\n    2)\ntype Price = int",
        "  total = (7\n  %len(printed.stdout))",
        'ls = """\n%d"""\nls',
        "%pip install tea\nimport tea",
    )
    report = await judge(gate, gate.root, {"new.ipynb": notebook(*cells)})
    assert report.verdict.status is Status.PASS, describe(report, gate.root)
    report = await judge(gate, gate.root, {"new.ipynb": notebook(*cells, "\nprint(totl)")})
    assert labels(report.verdict.findings) == ["new.ipynb:cell 10:2"]


async def test_an_old_error_stays_old_below_a_new_cell_and_a_lost_cell_is_missed(gate):
    write_files(gate.root, {"book.ipynb": notebook("a = 1", "print(a, gone)")})
    longer = notebook("# Title", "a = 1", "b = 2", "print(a, gone)", output="3")
    assert not (await judge(gate, gate.root, {"book.ipynb": longer})).verdict.held
    report = await judge(gate, gate.root, {"book.ipynb": notebook("print(a, gone)")})
    assert [each.name for each in report.verdict.findings] == ["a"]
    assert labels((await gate.judge_file(gate.root / "book.ipynb")).verdict.findings) == [
        "book.ipynb:cell 2:1"
    ]


async def test_suppressions_broken_json_and_other_kernels(gate):
    async def verdict(text):
        return (await judge(gate, gate.root, {"book.ipynb": text})).verdict

    suppressed = await verdict(notebook("x = 1", "print(y)  # type: ignore"))
    assert labels(suppressed.findings) == ["book.ipynb:cell 2:1"]
    assert "not valid JSON" in (await verdict(BOOK[:-1])).findings[0].message
    assert "list of `cells`" in (await verdict('{"cells": [7]}')).findings[0].message
    assert (await verdict(notebook("x <- 1", language="R"))).status is Status.UNCHECKED


def test_next_edits_are_written_into_the_cells_and_ci_is_told_the_cell(tmp_path):
    saved = BOOK.replace("\n", "\r\n")
    commit_all(python_project(tmp_path, {"cart.py": CART, "book.ipynb": saved}))
    write_files(tmp_path, {"cart.py": CART.replace("price", "cost")})
    annotations = ai_lsp("verify", "--format=github", cwd=tmp_path).stdout
    assert re.search(r"file=book.ipynb,line=1\b.*::Cell 2, line 1: ", annotations)
    edits = json.loads(ai_lsp("next", "--json", "--apply", cwd=tmp_path).stdout)["edits"]
    assert [(it["cell"], it["line"], it["column"]) for it in edits] == [(2, 1, 18), (3, 2, 1)]
    assert (tmp_path / "book.ipynb").read_bytes().decode() == saved.replace("price", "cost")
    assert json.loads(ai_lsp("next", "--json", cwd=tmp_path).stdout)["edits"] == []


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "sources"),
    [
        ("claude", "NotebookEdit", {"cell_id": "c1", "new_source": "n"}, ["a", "n"]),
        ("claude", "NotebookEdit", {"cell_id": "cell-0", "edit_mode": "delete"}, ["b"]),
        ("claude", "NotebookEdit", {"edit_mode": "insert", "new_source": "n"}, ["n", "a", "b"]),
        (
            "copilot",
            "edit_notebook_file",
            {"editType": "insert", "cellId": "BOTTOM", "newCode": ["m", "n"]},
            ["a", "b", "m\nn"],
        ),
        (
            "cursor",
            "EditNotebook",
            {"cell_idx": 1, "is_new_cell": True, "old_string": "", "new_string": "n"},
            ["a", "n", "b"],
        ),
        ("cursor", "Write", {"cell_idx": 1, "old_string": "b", "new_string": "n"}, ["a", "n"]),
    ],
)
def test_each_agents_edit_of_a_cell_is_foreseen(tmp_path, host, tool, arguments, sources):
    write_files(tmp_path, {"book.ipynb": notebook("a", "b")})
    action = HOSTS[host].tools[tool]({"notebook_path": "book.ipynb", **arguments})
    (change,) = preview(action.edits, tmp_path)
    assert [cell["source"] for cell in parse_notebook(change.after, "")["cells"]] == sources


def test_an_edit_of_an_unknown_cell_does_not_fit(tmp_path):
    write_files(tmp_path, {"book.ipynb": BOOK})
    arguments = {"notebook_path": "book.ipynb", "cell_id": "cell-3", "new_source": ""}
    with pytest.raises(MismatchError, match="no cell cell-3"):
        preview(HOSTS["claude"].tools["NotebookEdit"](arguments).edits, tmp_path)


def test_hooks_from_before_notebooks_are_named_until_made_again(tmp_path):
    for host in HOSTS:
        connect(host, tmp_path)
    assert outdated_connections(tmp_path) == {}
    settings = tmp_path / HOSTS["claude"].personal_file
    settings.write_text(settings.read_text().replace("|NotebookEdit", ""))
    assert re.search(
        "NotebookEdit.*ai-lsp connect claude", outdated_connections(tmp_path)["Claude Code"]
    )
    connect("claude", tmp_path)
    assert outdated_connections(tmp_path) == {}


@given(st.lists(st.text('%!?\\\n ("a=time', max_size=30), max_size=4))
def test_every_line_keeps_its_place(sources):
    script = script_of(notebook(*sources), "book.ipynb")
    assert script_as_python(script).count("\n") == script.count("\n")
