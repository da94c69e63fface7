"""A team's way from nothing to a required check, with two clones and a bare remote."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

from ai_lsp.hosts import launcher
from tests.support.command import ai_lsp
from tests.support.gate import commit_all, run_git
from tests.support.hooks import (
    BROKEN,
    DIALECTS,
    MENDED,
    NEW_CALL,
    NEW_SIGNATURE,
    field_at,
    shop,
    stop_daemon,
    wait_until,
)
from tests.support.lsp_client import editor
from tests.support.projects import write_files
from tests.support.runner import annotated, run_action

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It sets up POSIX machines.")

IGNORE = '[[ignore]]\ncode = "unresolved-reference"\npath = "texts.py"\nreason = "From gettext."\n'


def hook(clone, machine, payload):
    """Runs the committed hook for the payload's event, as Claude Code would."""
    hooks = json.loads((clone / ".claude/settings.json").read_text())["hooks"]
    command = hooks[payload["hook_event_name"]][0]["hooks"][0]["command"]
    printed = subprocess.check_output(
        command, shell=True, cwd=clone, env=machine, input=json.dumps(payload).encode()
    )
    return json.loads(printed or "{}")


def refusal(clone, machine, change):
    claude = DIALECTS["claude"]
    payload = claude.payload("before", clone, claude.replace(clone / "prices.py", *change))
    return field_at(hook(clone, machine, payload), claude.denial)


def propose(clone, runner, branch, files):
    """Pushes a branch, and checks out its merge with main on the runner, as GitHub does."""
    run_git(clone, "checkout", "-B", branch, "origin/main")
    run_git(commit_all(write_files(clone, files)), "push", "origin", branch)
    run_git(runner, "fetch")
    run_git(runner, "checkout", "--detach", "origin/main")
    run_git(runner, "merge", "--no-ff", "--no-edit", f"origin/{branch}")


def labelled(*names):
    return {"pull_request": {"labels": [{"name": name} for name in ("bug", *names)]}}


async def test_a_team_shares_the_gate_and_requires_it(tmp_path, monkeypatch):
    run_git(tmp_path, "init", "--bare", "--initial-branch=main", "remote.git")
    first = commit_all(shop(tmp_path))
    run_git(first, "push", tmp_path / "remote.git", "HEAD:main")
    lead, mate, runner = (tmp_path / name for name in ("lead", "mate", "runner"))
    for clone in (lead, mate, runner):
        run_git(tmp_path, "clone", "remote.git", clone)

    ai_lsp("connect", "claude", "--shared", cwd=lead, env={"AI_LSP_HOME": str(tmp_path / "lead's")})
    run_git(commit_all(lead), "push")
    run_git(mate, "pull")

    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "mate's"))
    machine = os.environ | {"PATH": "/usr/bin:/bin"}
    notice = hook(mate, machine, {"hook_event_name": "SessionStart"})["systemMessage"]
    assert "not installed" in notice
    assert refusal(mate, machine, BROKEN) is None

    async with editor(mate, {"gateOnly": True}):  # All that the extension does is to start.
        await asyncio.to_thread(wait_until, lambda: os.access(launcher.path(), os.X_OK))
    try:
        assert "rate_of_tax" in refusal(mate, machine, BROKEN)
        assert refusal(mate, machine, MENDED) is None
    finally:
        stop_daemon(mate)
    assert not run_git(mate, "status", "--porcelain").stdout

    (temporary := tmp_path / "temporary").mkdir()
    prices = (mate / "prices.py").read_text().replace(*NEW_SIGNATURE)
    propose(mate, runner, "breaking", {"prices.py": prices})
    result = run_action(runner, temporary, labelled())
    assert result.returncode == 1, result.stderr
    assert annotated(result.stdout) == ["prices.py:1", "cart.py:3"]
    assert "cart.py:3:7" in (temporary / "summary.md").read_text()
    assert not list(temporary.glob("**/site-packages/xllamacpp"))

    def verify(event, **options):
        return run_action(runner, temporary, event, only="Verify", **options)

    cart = (mate / "cart.py").read_text().replace(*NEW_CALL)
    files = {"prices.py": prices, "cart.py": cart, "texts.py": "_('Due')\n", "ai-lsp.toml": IGNORE}
    propose(mate, runner, "reviewed", files)
    result = verify(labelled())
    assert set(annotated(result.stdout)) == {"ai-lsp.toml:1", "texts.py:1"}
    for value in ("loosened-settings", result.stdout.rpartition("--accept ")[2][:16]):
        result = verify(labelled(f"ai-lsp-accept:{value}"), inputs={"require-checked": "true"})
        assert (result.returncode, annotated(result.stdout)) == (0, [])

    push = {"before": "origin/reviewed", "repository": {"default_branch": "main"}}
    on_main = {"GITHUB_BASE_REF": "", "GITHUB_REF": "refs/heads/main"}
    assert "Nothing has changed" in verify(push, variables=on_main).stdout
