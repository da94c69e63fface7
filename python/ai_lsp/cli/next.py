"""`ai-lsp next`: the edits that should follow the uncommitted change."""

import json
from argparse import ArgumentParser, Namespace
from contextlib import AsyncExitStack
from pathlib import Path

from ai_lsp.changes.baseline import changes_since_commit
from ai_lsp.checkers import Checkers
from ai_lsp.cli.arguments import add_model_flags, model_flags
from ai_lsp.cli.output import Exit, TerminalProgress
from ai_lsp.models.providers import create_model
from ai_lsp.next_edit.finder import Finder
from ai_lsp.next_edit.model import ModelRepairs
from ai_lsp.next_edit.report import describe_edits, edits_as_json
from ai_lsp.next_edit.suggestion import changes_of
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.closing import closing
from ai_lsp.system.git import top_level
from ai_lsp.task.apply import apply_changes


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--base", metavar="REF", default="HEAD", help="the commit (default: HEAD)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--apply", action="store_true", help="write the edits that mend an error")
    add_model_flags(parser)
    parser.epilog = "A model is asked only if one of its flags is given."


async def run(arguments: Namespace) -> Exit:
    root, flags = top_level(Path.cwd()), model_flags(arguments)
    changes, settings = changes_since_commit(root, arguments.base), load_settings(root, flags=flags)
    async with AsyncExitStack() as stack:
        checkers = Checkers(root, settings, progress=TerminalProgress())
        await stack.enter_async_context(closing(checkers))
        model = await stack.enter_async_context(closing(create_model(settings))) if flags else None
        outcome = await Finder(checkers, ModelRepairs(model) if model else None).all_for(changes)
    if arguments.apply and outcome.repairs:
        apply_changes(changes_of(outcome.repairs), root)
    if arguments.json:
        print(json.dumps(edits_as_json(outcome, root)))
    else:
        print(describe_edits(outcome, root, is_applied=arguments.apply))
    return Exit.OK
