"""`verify` as a git hook and in CI: the index, merges, shallow clones and the ways past."""

import json
import sys

import pytest

from tests.support.command import ai_lsp
from tests.support.gate import commit_all, run_git
from tests.support.projects import python_project, typescript_project, write_files
from tests.support.systems import needs_gits_shell

CART = "def price() -> int:\n    return 1\n"
RENAMED = CART.replace("price", "cost")
USE = "from cart import price\n\nprice()\n"
SUPPRESSED = "size: int = ''  # type: ignore\n"
IGNORE = '[[ignore]]\ncode = "unresolved-reference"\npath = "legacy/"\nreason = "gettext"\n'


@pytest.fixture
def root(tmp_path):
    root = commit_all(python_project(tmp_path / "shop", {"cart.py": CART, "use.py": USE}))
    run_git(root, "branch", "--move", "main")
    return root


def verify(root, *flags, env=None):
    result = ai_lsp("verify", "--json", *flags, cwd=root, env=env)
    report = json.loads(result.stdout)
    assert result.returncode == (report["verdict"] == "HOLD")
    return report


def held(root, *flags):
    return sorted({finding["path"] for finding in verify(root, *flags)["findings"]})


def stage(root, files):
    run_git(write_files(root, files), "add", *files)


def branch(root, name, files):
    run_git(root, "checkout", "-B", name)
    commit_all(write_files(root, files))
    run_git(root, "checkout", "main")


def install_hook(root, name):
    script = f'#!/bin/sh\n"{sys.executable}" -m ai_lsp verify --staged\n'
    write_files(root, {f".git/hooks/{name}": script})
    (root / ".git/hooks" / name).chmod(0o755)


def test_what_is_not_staged_mends_nothing(root):
    stage(root, {"cart.py": RENAMED, "new.py": "import helper\n"})
    mends = {"use.py": USE.replace("price", "cost"), "helper.py": "", "new.py": ""}
    write_files(root, mends | {"ai-lsp.toml": "max_errors = 9\n"})
    status = run_git(root, "status", "--porcelain").stdout
    assert held(root, "--staged") == ["new.py", "use.py"]
    assert run_git(root, "status", "--porcelain").stdout == status


def test_what_is_not_staged_breaks_nothing(root):
    stage(root, {"new.py": USE})
    (root / "cart.py").unlink()
    write_files(root, {"scratch.py": "def (", "later.py": "def (", ".env": "PIN=1\n"})
    run_git(root, "add", "--intent-to-add", "later.py")
    assert verify(root, "--staged")["files"] == [{"path": "new.py", "status": "checked"}]
    assert held(root, "--staged") == []


def test_a_file_that_git_assumes_unchanged_is_read_from_the_index(root):
    stage(root, {"cart.py": RENAMED})
    run_git(write_files(root, {"use.py": ""}), "update-index", "--assume-unchanged", "use.py")
    assert held(root, "--staged") == ["use.py"]


def test_a_notebook_is_read_from_the_index(root):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": USE}], "nbformat": 4})
    commit_all(write_files(root, {"use.ipynb": notebook}))
    stage(root, {"cart.py": RENAMED})
    write_files(root, {"use.ipynb": notebook.replace("price", "cost")})
    assert held(root, "--staged") == ["use.ipynb", "use.py"]


def test_the_staged_tsconfig_applies(tmp_path):
    root = commit_all(typescript_project(tmp_path, {"a.ts": ""}))
    stage(root, {"a.ts": "export const name: string = null;\n"})
    typescript_project(root, strict=False)
    assert held(root, "--staged") == ["a.ts"]


@needs_gits_shell
def test_a_hook_judges_the_index_that_git_made_for_the_commit(root):
    install_hook(root, "pre-commit")
    write_files(root, {"cart.py": RENAMED, "use.py": USE.replace("price", "cost")})
    assert b"use.py:1:18" in run_git(root, "commit", "-m.", "cart.py", check=False).stderr
    assert b"2 changed files" in run_git(root, "commit", "-m.", "--all").stderr


@needs_gits_shell
def test_a_merge_answers_only_for_what_neither_parent_had(root):
    branch(root, "old", {"old.py": SUPPRESSED + "print(nothing)\n", ".env": "A=1\n", "a.rb": "1"})
    branch(root, "caller", {"late.py": USE})
    branch(root, "main", {"cart.py": RENAMED, "use.py": ""})
    install_hook(root, "pre-merge-commit")
    run_git(root, "merge", "--no-commit", "old")
    assert held(root, "--require-checked") == []
    run_git(root, "merge", "--abort")
    run_git(root, "merge", "--no-edit", "old")
    assert b"late.py:1:18" in run_git(root, "merge", "--no-edit", "caller", check=False).stderr
    stage(root, {"late.py": SUPPRESSED})
    assert [each["code"] for each in verify(root, "--staged")["findings"]] == ["suppression"]


def test_conflicts_must_be_resolved_first(root):
    branch(root, "other", {"cart.py": "1\n"})
    branch(root, "main", {"cart.py": "2\n"})
    run_git(root, "merge", "other", check=False)
    assert "conflicts" in ai_lsp("verify", "--staged", cwd=root).stderr


def test_a_branch_is_judged_from_where_it_left_by_the_policy_of_today(root):
    branch(root, "work", {"legacy/old.py": "_('Hello')\n"})
    branch(root, "main", {"ai-lsp.toml": IGNORE, ".env": "A=1\n"})
    run_git(root, "checkout", "work")
    report = verify(root, "--base", "main")
    assert (report["verdict"], len(report["files"])) == ("PASS", 1)


@needs_gits_shell
def test_a_shallow_clone_is_told_a_command_that_fetches_the_base(root, tmp_path):
    branch(root, "work", {"cart.py": RENAMED})
    run_git(tmp_path, "clone", "--depth=1", "--branch=work", root.as_uri(), "clone")
    result = ai_lsp("verify", "--base", "origin/main", cwd=tmp_path / "clone")
    assert (result.returncode, "shallow" in result.stderr) == (2, True)
    run_git(tmp_path / "clone", *result.stderr.split("`")[1].replace('"', "").split()[1:])
    assert held(tmp_path / "clone", "--base", "origin/main") == ["use.py"]


def test_a_checker_can_be_required_of_source_files(root):
    accept = '[[accept]]\ncode = "unchecked"\npath = "*.sh"\nreason = "ShellCheck has them"\n'
    commit_all(write_files(root, {"ai-lsp.toml": accept, "gone.rb": "2"}))
    (root / "gone.rb").unlink()
    write_files(root, {"a.rb": "1", "a.sh": "ls", "a.md": "#", "a.png": b"\0", "a.py": "1"})
    assert held(root) == []
    assert held(root, "--require-checked") == ["a.rb"]


def test_an_ignore_needs_a_review_and_covers_only_its_code_and_path(root):
    write_files(root, {"ai-lsp.toml": IGNORE, "legacy/old.py": "_('Hello')\n"})
    assert held(root) == ["ai-lsp.toml", "legacy/old.py"]
    assert held(root, "--accept", "loosened-settings") == []
    commit_all(root)
    names = {"legacy/a.py": "_('A')\n", "legacy/b.py": "len()\n", "c.py": "_('C')\n"}
    write_files(root, names | {"ai-lsp.toml": IGNORE.replace("gettext", "Reworded")})
    assert held(root) == ["c.py", "legacy/b.py"]


def test_what_is_routine_is_accepted_by_verify_alone(root):
    accept = '[[accept]]\ncode = "{}"\npath = "{}"\nreason = "Routine"\n'.format
    policy = accept("secret-file", "/.env") + accept("loosened-settings", "*")
    commit_all(write_files(root, {"ai-lsp.toml": policy, ".env": "A=1\n"}))
    write_files(root, {".env": "A=2\n", "app/.env": "", "ai-lsp.toml": policy + IGNORE})
    assert held(root) == ["ai-lsp.toml", "app/.env"]
    assert ai_lsp("gate", ".env", "--proposed", "-", cwd=root, stdin="A=3").returncode == 1


def test_an_id_from_one_machine_passes_that_very_change_on_another(root, tmp_path):
    commit_all(write_files(root, {"cart.py": RENAMED, ".env": "A=1\n"}))
    other = {"AI_LSP_HOME": str(tmp_path / "other"), "CI": "true"}
    advice = ai_lsp("verify", "--base", "HEAD^", cwd=root, env=other).stdout.partition("Next:")[2]
    assert "[[ignore]]" in advice
    assert "ai-lsp approve" not in advice
    flags = ("--base", "HEAD^", "--accept", advice.rpartition("--accept ")[2][:16])
    report = verify(root, *flags)
    assert (report["verdict"], len(report["accepted"])) == ("PASS", 2)
    write_files(root, {"cart.py": RENAMED + "# More.\n"})
    assert held(root, *flags) == [".env", "use.py"]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (IGNORE.replace('"gettext"', '" "'), "needs a reason"),
        (IGNORE.replace('reason = "gettext"', ""), "code, path, reason"),
        (IGNORE.replace("legacy/", "!legacy/"), "no .gitignore pattern"),
        (IGNORE.replace("ignore", "accept"), "one of secret-file"),
    ],
)
def test_a_faulty_exemption_names_its_cause(root, policy, cause):
    result = ai_lsp("verify", cwd=commit_all(write_files(root, {"ai-lsp.toml": policy})))
    assert (result.returncode, cause in result.stderr) == (2, True)


def test_modules_that_ty_would_overlook_are_imported_and_checked(root):
    old = {"old.py": b"# coding: latin-1\nNAME = '\xe9'\n", "build/use.py": USE}
    commit_all(write_files(root, old))
    commit_all(write_files(root, {".gitignore": "build/\n"}))
    write_files(root, {"cart.py": RENAMED, "new.py": "from old import NAME\n"})
    assert held(root) == ["build/use.py", "use.py"]


def test_a_verdict_needs_no_data_folder(root):
    write_files(root, {".env": "A=1\n"})
    assert verify(root, env={"AI_LSP_HOME": str(root / "cart.py/data")})["needs_approval"]
