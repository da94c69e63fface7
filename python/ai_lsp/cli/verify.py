"""`ai-lsp verify`: the work tree or the index against a commit, by that commit's policy."""

import contextlib
import json
import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ai_lsp.changes.baseline import changes_since_commit, staged_changes, staged_texts
from ai_lsp.changes.history import bases, file_at
from ai_lsp.cli.output import Exit
from ai_lsp.cli.verdicts import add_verdict_flags, announce, open_gate, with_flags
from ai_lsp.domain.edits import FileChange
from ai_lsp.domain.errors import InputError
from ai_lsp.gate.approvals import Approvals
from ai_lsp.gate.formats.json import as_json
from ai_lsp.gate.report import Stage
from ai_lsp.gate.review import ACCEPTABLE, Review
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import PROJECT_FILE, load_settings, with_project_file
from ai_lsp.system.files import decode
from ai_lsp.system.git import git, top_level

_KINDS = ", ".join(sorted(ACCEPTABLE))


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--base", metavar="REF", default="HEAD", help="judge all since the work left this commit"
    )
    parser.add_argument("--staged", action="store_true", help="judge only what would be committed")
    parser.add_argument(
        "--require-checked",
        action="store_true",
        help="fail if no checker has read a changed source file",
    )
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        type=_acceptable,
        metavar="WHAT",
        help=f"for CI, after a person's review: a held change's id, or one of {_KINDS}",
    )
    add_verdict_flags(parser)


async def run(arguments: Namespace) -> Exit:
    root = top_level(Path.cwd())
    # For `git commit --all` or with paths, a hook is given an index of its own.
    index = Path(name).absolute() if (name := os.environ.get("GIT_INDEX_FILE")) else None
    changes, *since_others = (
        staged_changes(root, base, index) if arguments.staged else changes_since_commit(root, base)
        for base in bases(root, arguments.base)
    )
    settings = with_flags(_policy(root, changes, arguments), arguments)
    review = Review(root, arguments.accept, settings.accept)
    underlay = staged_texts(root, index) if arguments.staged and changes else None
    # What is committed is no secret to its readers, and its id must be the same in every CI run.
    is_committed = arguments.base != "HEAD" and _is_committed(root, changes)
    approvals = Approvals(root, salts_secrets=not is_committed)
    async with open_gate(root, settings, underlay, approvals) as gate:
        report = await gate.judge(
            changes, Stage.FINISHED, accepts=review.accepts, since_other_parents=since_others
        )
    if arguments.require_checked:
        written = [{it.path for it in each if it.after} for each in (changes, *since_others)]
        report = review.require_checked(report, sorted(set.intersection(*written)))
    report = review.conclude(report)
    if report.verdict.held and (stale := sorted(set(arguments.accept) - ACCEPTABLE)):
        print(f"ai-lsp: This is no longer the change {' or '.join(stale)}.", file=sys.stderr)
    ending = announce(report, changes, gate, "verify", arguments.format)
    if arguments.format == "text":
        print(f"\nPolicy: {report.policy}")
        print(f"Criterion: {json.dumps(as_json(report, root)['criterion'])}")
    return ending


def _acceptable(given: str) -> str:
    name = given.strip().lower()
    if name in ACCEPTABLE or re.fullmatch("[0-9a-f]{16}", name):
        return name
    raise ArgumentTypeError(f"{given!r} is neither a held change's id nor one of {_KINDS}")


def _policy(root: Path, changes: Sequence[FileChange], arguments: Namespace) -> Settings:
    """The settings under the base's ai-lsp.toml, with the change's exemptions if reviewed."""
    if git(root, "check-ignore", PROJECT_FILE, may_fail=True):
        return load_settings(root)  # It is the user's own, and no commit has it.
    own = load_settings()
    change = next((it for it in changes if root / PROJECT_FILE in (it.old_path, it.path)), None)
    try:
        text = decode(file_at(root, arguments.base, PROJECT_FILE), Path(PROJECT_FILE)).text
        settings = with_project_file(own, text)
    except InputError:
        if not change:
            raise
        settings = own  # The change may be what mends it.
    if change and "loosened-settings" in arguments.accept:
        with contextlib.suppress(InputError):  # The guards report a file that it breaks.
            new = with_project_file(own, change.after or "")
            ignore, accept = settings.ignore + new.ignore, settings.accept + new.accept
            return replace(settings, ignore=ignore, accept=accept)
    return settings


def _is_committed(root: Path, changes: Sequence[FileChange]) -> bool:
    return {it.path for it in changes}.isdisjoint(it.path for it in changes_since_commit(root))
