"""`gate`, `probe`, `verify` and `approve`."""

import json
import os
import subprocess
import sys

import pytest

from tests.support.command import ai_lsp
from tests.support.gate import commit_all, run_git
from tests.support.projects import python_project, write_files

CART = "def price() -> int:\n    return 1\n"
BREAKING = CART.replace("price", "cost")


@pytest.fixture
def root(tmp_path):
    files = {"cart.py": CART, "use.py": "from cart import price\n\nprice()\n"}
    return commit_all(python_project(tmp_path / "shop", files))


def test_a_hold_has_place_source_cause_and_next_step(root):
    result = ai_lsp("gate", "cart.py", "--proposed", "-", cwd=root, stdin=BREAKING)
    assert result.returncode == 1
    for part in ("HOLD", "use.py:1:18: error", "1 | from cart import price", "^^^^^", "Next:"):
        assert part in result.stdout
    assert not run_git(root, "status", "--porcelain").stdout


def test_a_patch_as_json(root):
    patch = "--- a/cart.py\n+++ b/cart.py\n@@ -2 +2 @@\n-    return 1\n+    return 2\n"
    result = ai_lsp("gate", "--patch", "-", "--json", cwd=root, stdin=patch)
    report = json.loads(result.stdout)
    assert (result.returncode, report["verdict"], report["findings"]) == (0, "PASS", [])
    assert report["probes"][0]["contracts"][0]["references"][-1]["source"] == "price()"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("gate", "absent.py"), "No such file"),
        (("gate", "binary.py"), "binary"),
        (("gate", "../outside.py"), "outside the workspace"),
        (("gate", "link.py"), "through a link"),
        (("gate", "--patch", "cart.py"), "malformed"),
        (("gate", "--patch", "empty.diff"), "empty"),
        (("gate", "cart.py", "--proposed", ".env"), "holds secrets"),
        (("gate", "--patch", "copy.diff"), "holds secrets"),
        (("probe", "cart.py:1"), "column"),
        (("approve", "0123"), "terminal"),
    ],
)
def test_a_wrong_call_names_its_cause(root, arguments, cause):
    write_files(root, {"binary.py": b"\0\xff", "../outside.py": ""})
    copy = "diff --git a/.env b/a.py\ncopy from .env\ncopy to a.py\n"
    write_files(root, {"empty.diff": "", ".env": "PIN=1 2\n", "copy.diff": copy})
    (root / "link.py").symlink_to(root.parent / "outside.py")
    result = ai_lsp(*arguments, cwd=root)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_probe(root):
    told = ai_lsp("probe", "cart.py:1:5", cwd=root).stdout
    for part in ("def price() -> int", "use.py:3: price()", "function price, line 1"):
        assert part in told


def test_verify_goes_by_the_policy_of_the_commit(root):
    write_files(root, {"cart.py": BREAKING, "ai-lsp.toml": "max_errors = 9\n", "a.png": b"\0"})
    result = ai_lsp("verify", "--json", cwd=root)
    report = json.loads(result.stdout)
    assert (result.returncode, report["policy"]) == (1, "no-new-errors")
    assert [finding["path"] for finding in report["findings"]] == ["use.py", "ai-lsp.toml"]
    assert report["criterion"] == {
        "id": "lsp_diagnostics_zero",
        "threshold": {"max_errors": 0, "max_warnings": 5},
        "weight": "HARD",
        "result": {"passed": False, "errors": 1, "warnings": 0},
    }


def test_verify_accepts_a_reviewed_suppression_and_nothing_more(root):
    write_files(root, {"new.py": "size: int = ''  # type: ignore\n"})
    accepted = ai_lsp("verify", "--accept", "suppression", cwd=root)
    assert accepted.returncode == 0
    assert "Accepted as reviewed:\nnew.py:1:" in accepted.stdout
    assert ai_lsp("verify", cwd=root).returncode == 1, "it is not remembered"
    write_files(root, {"cart.py": BREAKING, "ai-lsp.toml": "max_errors = 9\n"})
    report = json.loads(ai_lsp("verify", "--accept", "suppression", "--json", cwd=root).stdout)
    assert [finding["path"] for finding in report["findings"]] == ["use.py", "ai-lsp.toml"]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a shell and a pseudo-terminal.")
def test_a_pre_commit_hook_holds_until_a_person_approves(root, monkeypatch):
    monkeypatch.delenv("CI", raising=False)  # There, the advice is another.
    write_files(
        root, {".git/hooks/pre-commit": f'#!/bin/sh\n"{sys.executable}" -m ai_lsp verify\n'}
    )
    (root / ".git/hooks/pre-commit").chmod(0o755)
    write_files(root, {"cart.py": BREAKING})
    refused = run_git(root, "commit", "--all", "--message=Rename", check=False)
    assert refused.returncode == 1
    change_id = refused.stderr.decode().partition("ai-lsp approve ")[2].partition("`")[0]

    person, terminal = os.openpty()
    os.write(person, b"y\n")
    command = [sys.executable, "-m", "ai_lsp", "approve", change_id]
    subprocess.run(command, cwd=root, stdin=terminal, stdout=terminal, check=True)
    shown = os.read(person, 4096)
    assert b"use.py:1:18" in shown
    assert b"+" + BREAKING.splitlines()[0].encode() in shown
    os.close(person)
    os.close(terminal)
    run_git(root, "commit", "--all", "--message=Rename")


@pytest.mark.parametrize(
    "content", [b"a = '\xe9'\n", b"# coding: nonsense\n", CART.encode("utf-16")]
)
def test_a_module_that_python_cannot_decode_is_held(root, content):
    write_files(root, {"cart.py": content})
    for command in (["verify"], ["gate", "cart.py"], ["gate", "use.py", "--proposed", "cart.py"]):
        result = ai_lsp(*command, cwd=root)
        assert (result.returncode, result.stdout[:4]) == (1, "HOLD")
        assert "Save it as UTF-8" in result.stdout


def test_deeply_nested_json_gets_a_verdict(root):
    write_files(root, {"deep.json": '{"a":' * 400 + "1" + "}" * 400})
    assert ai_lsp("verify", cwd=root).stdout.startswith("PASS")
