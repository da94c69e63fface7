"""`ai-lsp verify`: the contract, on the work tree against a commit, by that commit's policy."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.cli.output import Exit
from ai_lsp.cli.verdicts import add_verdict_flags, announce, open_gate, with_flags
from ai_lsp.gate.formats.json import as_json
from ai_lsp.gate.guards import NEEDS_APPROVAL
from ai_lsp.gate.report import Stage
from ai_lsp.settings.sources import settings_before
from ai_lsp.system.git import top_level


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", default="HEAD", help="the commit (default: HEAD)")
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        choices=sorted(NEEDS_APPROVAL),
        help="for CI: list these objections without failing, since a person has reviewed them",
    )
    add_verdict_flags(parser)


async def run(arguments: Namespace) -> Exit:
    root = top_level(Path.cwd())
    changes = changes_since_commit(root, arguments.base)
    async with open_gate(root, with_flags(settings_before(root, changes), arguments)) as gate:
        report = await gate.judge(changes, Stage.FINISHED, accepted=arguments.accept)
    ending = announce(report, changes, gate, "verify", in_json=arguments.json)
    if not arguments.json:
        print(f"\nPolicy: {report.policy}")
        print(f"Criterion: {json.dumps(as_json(report, root)['criterion'])}")
    return ending
