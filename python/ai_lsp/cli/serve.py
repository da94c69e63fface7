"""`ai-lsp serve`."""

from argparse import SUPPRESS, ArgumentParser, Namespace

from ai_lsp.cli.arguments import add_model_flags, model_flags
from ai_lsp.server.main import serve


def configure(parser: ArgumentParser) -> None:
    add_model_flags(parser)
    # Language clients add this flag by themselves.
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)


async def run(arguments: Namespace) -> int:
    return await serve(model_flags(arguments))
