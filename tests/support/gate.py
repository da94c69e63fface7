"""Changes written as `{name: new text}`, and verdicts read as short lists."""

import subprocess

from ai_lsp.domain.edits import FileChange
from ai_lsp.gate.report import Stage
from ai_lsp.system.files import read_text


def changes_to(root, edits):
    """An edit is the new text, None to delete, or a pair of a part and its replacement."""
    changes = []
    for name, edit in edits.items():
        before = read_text(root / name) if (root / name).exists() else None
        if isinstance(edit, tuple):
            assert edit[0] in before
            edit = before.replace(*edit)
        changes.append(FileChange(root / name, before, edit))
    return changes


async def judge(gate, root, edits, stage=Stage.FINISHED, settings=None):
    return await gate.judge(changes_to(root, edits), stage, settings)


def places(findings, root):
    found = (f"{f.place.path.relative_to(root).as_posix()}:{f.place.line}" for f in findings)
    return sorted(set(found))


def held_at(report, root):
    """Where a HOLD has its findings; empty for a PASS."""
    assert report.verdict.held == bool(report.verdict.findings), report.verdict
    return places(report.verdict.findings, root)


def run_git(root, *arguments, check=True):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, check=check)


def commit_all(root):
    run_git(root, "init")
    run_git(root, "add", "--all")
    run_git(root, "commit", "--no-verify", "--message=Save")
    return root
