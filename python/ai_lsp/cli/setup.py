"""`ai-lsp setup`: running it is the user's yes to the downloads."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ai_lsp.cli.arguments import add_model_flags, model_flags
from ai_lsp.cli.output import Exit, TerminalProgress
from ai_lsp.languages.installation import install_checkers
from ai_lsp.models.providers import chat_settings, create_model, download_model, needs_download
from ai_lsp.settings.consent import record_answer
from ai_lsp.settings.schema import Settings
from ai_lsp.settings.sources import load_settings
from ai_lsp.system.workspace import find_root


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--no-model", action="store_true", help="fetch only the checkers")
    add_model_flags(parser)


async def run(arguments: Namespace) -> Exit:
    settings = load_settings(flags=model_flags(arguments))
    await install_checkers(TerminalProgress(), find_root(Path.cwd()))
    print("The checkers are ready.")
    if arguments.no_model:
        return Exit.OK
    record_answer(allowed=True)
    await _fetch_model(settings)
    if settings.task_provider == "embedded":
        await _fetch_model(chat_settings(settings))
    return Exit.OK


async def _fetch_model(settings: Settings) -> None:
    if needs_download(settings):
        print(await download_model(settings, TerminalProgress()))
    else:
        print(f"The model needs no download: {create_model(settings).description}.")
