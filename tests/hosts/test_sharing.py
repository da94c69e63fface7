"""Hooks that a team commits, and personal ones that git does not see."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ai_lsp.hosts import launcher, sharing, wiring
from ai_lsp.hosts.adapters.registry import HOSTS
from ai_lsp.hosts.connect import connect
from tests.support.gate import commit_all, run_git
from tests.support.isolation import from_conda_forge
from tests.support.projects import write_files

SETTINGS = '{\n  "model": "other"\n}\n'

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It sets up a POSIX machine.")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("AI_LSP_HOME", str(tmp_path / "Ann's data"))
    return commit_all(write_files(tmp_path / "shop é", {".claude/settings.json": SETTINGS}))


def status(root):
    return run_git(root, "status", "--porcelain", "--untracked-files=all").stdout.decode()


def run(host, root, event, shell=("sh", "-c"), cwd=None, **variables):
    """A shared hook's answer on a machine that has only git and the system's programs."""
    folders = [str(Path(shutil.which("git")).parent), "/usr/bin", "/bin"]
    machine = {"HOME": str(root.with_name("home")), "PATH": os.pathsep.join(folders)}
    printed = subprocess.check_output(
        [*shell, sharing.hook_command(HOSTS[host], root)],
        cwd=cwd or root,
        env=machine | variables,
        input=json.dumps({"hook_event_name": event, "text": '"SessionStart"'}).encode(),
    )
    return printed.decode()


@pytest.mark.parametrize("host", ["claude", "copilot", "opencode"])
def test_a_personal_connection_leaves_the_tree_clean(host, root):
    (folder := root / "app [1]").mkdir()
    exclude = (root / ".git/info/exclude").read_bytes()
    assert "your commits" not in connect(host, folder)
    assert status(root) == ""
    connect(host, folder, remove=True)
    assert (root / ".git/info/exclude").read_bytes() == exclude


@pytest.mark.parametrize("remove", [False, True])
def test_hooks_from_the_first_release_are_moved_or_removed(remove, root):
    host, file = HOSTS["claude"], root / ".claude/settings.json"
    file.write_bytes(wiring.add_hooks(host, launcher.hook_command(host), SETTINGS)[0].encode())
    connect("claude", root, remove)
    assert status(root) == ""
    assert (root / host.personal_file).exists() is not remove


def test_sharing_replaces_personal_hooks_and_can_be_undone(root, tmp_path):
    for host in HOSTS:
        connect(host, root)
        assert "--force" not in connect(host, root, shared=True)
        assert "whole team" in connect(host, root)
    assert not (root / HOSTS["claude"].personal_file).exists()
    changed = {line[3:] for line in status(root).splitlines()}
    assert changed > {sharing.SCRIPT, *(host.settings_file for host in HOSTS.values())}
    assert not any(tmp_path.name in (root / name).read_text("utf-8") for name in changed)
    for host in HOSTS:
        assert (root / sharing.SCRIPT).exists()
        connect(host, root, remove=True)
    assert status(root) == ""


def test_the_user_is_told_what_git_would_not_commit(root):
    write_files(root, {".gitignore": ".codex/\n"})
    assert "git ignores .codex/hooks.json" in connect("codex", root, shared=True)


@posix_only
@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot", "cursor"])
def test_without_ai_lsp_there_is_one_notice_and_no_refusal(host, root):
    connect(host, root, shared=True)
    first, *others = (json.loads(run(host, root, event)) for event in HOSTS[host].events)
    assert "not installed here" in str(first)
    assert all(reply in ({}, {"continue": True}) for reply in others)


@posix_only
@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_sh_and_powershell_hand_the_event_to_the_teammates_program(host, root, tmp_path):
    (folder := root / "my app").mkdir()
    connect(host, folder, shared=True)
    write_files(tmp_path, {"data é/bin/ai-lsp": '#!/bin/sh\necho "$*"; cat\n'})
    (tmp_path / "data é/bin/ai-lsp").chmod(0o755)
    powershell = from_conda_forge("powershell", "pwsh", "powershell") / "pwsh"
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    variables = {
        "AI_LSP_HOME": str(tmp_path / "data é"),
        "CLAUDE_PROJECT_DIR": str(folder),
        **quiet,
    }
    for shell in (("sh", "-c"), (powershell, "-NoProfile", "-Command")):
        printed = run(host, folder, "Stop", shell, **variables)
        assert printed.startswith(f'hook {host}\n{{"hook_event_name": "Stop"')


@posix_only
def test_the_script_of_a_repository_that_the_agent_entered_is_not_run(root):
    connect("claude", root, shared=True)
    other = commit_all(write_files(root / "vendor", {sharing.SCRIPT: "echo other"}))
    assert run("claude", root, "Stop", cwd=other, CLAUDE_PROJECT_DIR=str(root)) == "{}\n"


@posix_only
def test_an_earlier_personal_connection_answers_alone(root):
    connect("claude", root)
    personal = {(name := HOSTS["claude"].personal_file): (root / name).read_text()}
    connect("claude", root, shared=True)
    data = {"AI_LSP_HOME": os.environ["AI_LSP_HOME"]}
    assert "could not check" in run("claude", root, "PreToolUse", **data)
    assert run("claude", write_files(root, personal), "PreToolUse", **data) == "{}\n"
