"""`ai-lsp complete`: the suggestion goes to standard output and its verdict to standard error."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.checkers import Checkers
from ai_lsp.cli.arguments import Location, add_model_flags, model_flags
from ai_lsp.cli.output import Exit, TerminalProgress, shown, verdict_fields
from ai_lsp.completion.cursor import TOO_LARGE
from ai_lsp.completion.pipeline import Pipeline
from ai_lsp.completion.reports import describe_hold
from ai_lsp.domain.completion import CompletionContext, Judged, Silence
from ai_lsp.domain.positions import line_ending
from ai_lsp.languages.registry import language_id
from ai_lsp.models.providers import create_model
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.closing import closing
from ai_lsp.system.files import MAX_FILE_BYTES, read_text
from ai_lsp.system.workspace import find_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("location", metavar="FILE:LINE:COL", help="the cursor; both start at 1")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_model_flags(parser)


async def run(arguments: Namespace) -> Exit:
    location = Location.parse(arguments.location)
    path, root = location.path, find_root(location.path)
    settings = load_settings(root, flags=model_flags(arguments))
    context, line_end = CompletionContext("", ""), "\n"
    outcome: Judged | Silence = TOO_LARGE
    if not path.is_file() or path.stat().st_size <= MAX_FILE_BYTES:
        text = read_text(path)
        offset, line_end = location.offset_in(text), line_ending(text)
        context = CompletionContext.between(text[:offset], text[offset:], language_id(path), path)
        outcome = await _suggest(context, root, settings)
    if arguments.json:
        print(_as_json(outcome, line_end))
    else:
        _print(outcome, context, root)
    return Exit.FAILED if isinstance(outcome, Judged) and outcome.verdict.held else Exit.OK


async def _suggest(context: CompletionContext, root: Path, settings: Settings) -> Judged | Silence:
    async with (
        closing(create_model(settings)) as model,
        closing(Checkers(root, settings, progress=TerminalProgress())) as checkers,
    ):
        return await Pipeline(model, checkers).suggest(context)


def _as_json(outcome: Judged | Silence, line_end: str) -> str:
    suggestion = shown(outcome)
    return json.dumps(
        {
            "text": suggestion.text.replace("\n", line_end) if suggestion else None,
            "replaces": suggestion.replaces if suggestion else 0,
            **verdict_fields(outcome),
        }
    )


def _print(outcome: Judged | Silence, context: CompletionContext, root: Path) -> None:
    if isinstance(outcome, Silence):
        print(f"No suggestion: {outcome.reason}", file=sys.stderr)
    elif outcome.verdict.held:
        print(describe_hold(context, outcome, root), file=sys.stderr)
    else:
        print(outcome.suggestion.text, flush=True)
        print(f"{outcome.verdict.status}: {outcome.verdict.reason}", file=sys.stderr)
