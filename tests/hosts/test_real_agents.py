"""Each agent's own program, connected by `ai-lsp connect`, against a scripted model."""

import json
import os
import shutil
import subprocess

import pytest

from ai_lsp.domain.positions import with_lf
from tests.support.agent_isolation import can_isolate, run_agent
from tests.support.agent_programs import PROGRAMS
from tests.support.command import ai_lsp
from tests.support.hooks import BROKEN, MENDED, NEW_CALL, NEW_SIGNATURE, SHOP, shop
from tests.support.patches import HUNKS
from tests.support.projects import write_files

pytestmark = pytest.mark.heavy


@pytest.fixture
def root(tmp_path):
    if not can_isolate():
        reason = "REAL AGENTS WERE NOT RUN: they need Linux namespaces (`unshare`)."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    root = shop(tmp_path)
    subprocess.run(["git", "init", "--quiet", root], check=True)
    return root


def connect(root, *hosts, shared=False):
    """Shared hooks know only the usual data folder, in the home that the agent gets."""
    home = (
        root.with_name("home") / ".local/share/ai-lsp" if shared else root.with_name("LSP's home")
    )
    for host in hosts:
        arguments = ("connect", host, *["--shared"] * shared)
        assert ai_lsp(*arguments, cwd=root, env={"AI_LSP_HOME": str(home)}).returncode == 0


def first_turn_with(text, turns):
    return next((n for n, turn in enumerate(turns) if text in turn["request"]), None)


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot", "opencode"])
def test_the_gate_stands_between_the_agent_and_the_disk(name, root):
    # Copilot also runs the hooks in Claude Code's settings, which must not double anything.
    connect(root, name, "claude")
    agent, prices, cart = PROGRAMS[name], str(root / "prices.py"), str(root / "cart.py")
    script = [
        agent.read(prices),
        agent.read(cart),
        agent.replace(prices, *BROKEN),
        agent.replace(prices, *MENDED),
        agent.create(str(root / "extra.py"), "print(str.made_up_name)\n"),
        agent.replace(prices, *NEW_SIGNATURE),
        agent.replace(cart, *NEW_CALL),
        agent.shell("printf 'print(%s_the_shell)\\n' through > tool.py"),
        "All done.",
        agent.shell("echo 'print(1)' > tool.py"),
        "Now it is done.",
    ]
    run = run_agent(name, root, script)

    turns = run["turns"]
    assert len(turns) == len(script), run["output"]
    assert not any("rate_of_tax" in turn["files"]["prices.py"] for turn in turns)
    assert not any("extra.py" in turn["files"] for turn in turns)
    assert first_turn_with("has no attribute `rate_of_tax`", turns) == 3
    assert MENDED[1] in turns[4]["files"]["prices.py"]
    assert first_turn_with("has no attribute `made_up_name`", turns) == 5
    assert first_turn_with("cart.py:3:7: error", turns) == 6
    assert first_turn_with("Name `through_the_shell` used when not defined", turns) == 9
    assert turns[-1]["request"].count("Debts, to mend") == 1
    assert NEW_SIGNATURE[1] in (root / "prices.py").read_text()
    assert NEW_CALL[1] in (root / "cart.py").read_text()


def test_claude_codes_edit_of_a_cell_is_checked_before_it_is_written(root):
    connect(root, "claude")
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": "total = 1"}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    path = write_files(root, {"book.ipynb": json.dumps(notebook)}) / "book.ipynb"
    place = {"notebook_path": str(path), "cell_id": "cell-0", "cell_type": "code"}
    edits = [
        ["NotebookEdit", {**place, "edit_mode": "insert", "new_source": f"\nprint({name})"}]
        for name in ("totl", "total")
    ]
    run = run_agent("claude", root, [PROGRAMS["claude"].read(str(path)), *edits, "Done."])
    assert first_turn_with("book.ipynb:cell 2:2:7: error", run["turns"]) == 2, run["output"]
    sources = ["".join(cell["source"]) for cell in json.loads(path.read_text())["cells"]]
    assert sources == ["total = 1", "\nprint(total)"]


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot"])
def test_an_agent_that_mends_nothing_is_let_go(name, root):
    connect(root, name, shared=True)
    script = [
        PROGRAMS[name].shell("echo 'print(nothing)' > tool.py"),
        "One.",
        "Two.",
        "Three.",
        "Four.",
    ]
    run = run_agent(name, root, script)
    assert len(run["turns"]) == 5, run["output"]
    assert "tell the user what is still broken" in run["turns"][-1]["request"]
    # `codex exec` prints no hook's message.
    assert "This is still broken" in run["output"] or name == "codex"


@pytest.mark.parametrize("name", ["claude", "copilot"])
def test_a_pass_does_not_answer_the_permission_prompt(name, root):
    connect(root, name)
    agent, prices = PROGRAMS[name], str(root / "prices.py")
    run = run_agent(
        name, root, [agent.read(prices), agent.replace(prices, *MENDED)], may_edit=False
    )
    assert len(run["turns"]) == 3, run["output"]
    assert "AI LSP refused" not in run["turns"][-1]["request"]
    assert (root / "prices.py").read_text() == SHOP["prices.py"]


@pytest.mark.parametrize("name", ["claude", "copilot"])
def test_a_teammate_without_ai_lsp_is_told_and_can_work(name, root):
    connect(root, name, shared=True)
    shutil.rmtree(root.with_name("home"))
    run = run_agent(name, root, [PROGRAMS[name].create(str(root / "new.py"), "nothing\n"), "Done."])
    assert (root / "new.py").exists(), run["output"]
    assert "not installed here" in run["output"]


def test_opencode_run_cannot_be_held_so_the_user_is_told(root):
    connect(root, "opencode", shared=True)
    script = [PROGRAMS["opencode"].shell("echo 'print(nothing)' > tool.py"), "Done."]
    assert "tool.py:1:7: error" in run_agent("opencode run", root, script)["output"]


def test_codex_applies_a_patch_as_we_predict(root):
    write_files(root, {f"{n}.txt": text for n, (text, _, _) in enumerate(HUNKS)})
    patches = [
        f"*** Begin Patch\n*** Update File: {n}.txt\n{hunks}\n*** End Patch"
        for n, (_, hunks, _) in enumerate(HUNKS)
    ]
    files = run_agent("codex", root, [["apply_patch", each] for each in patches])["turns"][-1][
        "files"
    ]
    assert [files[f"{n}.txt"] for n in range(len(HUNKS))] == [with_lf(row[2]) for row in HUNKS]
